/* Dijkstra's shunting-yard algorithm, with Python's precedence. */
#include "expressions/parser.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* An operator that waits for its last operand, or an open parenthesis. */
struct pending {
  struct sxl_term term; /* TERM_KINDS for a parenthesis that calls nothing. */
  bool is_open;
  int commas;
};

struct parser {
  const struct sxl_scope *scope;
  const char *text, *at;
  bool wants_operand;
  struct sxl_terms *terms;
  struct pending *stack;
  int64_t depth, capacity;
  struct sxl_reference_text reference;
};

enum sxl_operation sxl_function_named(const char *name) {
  int found = TERM_SQRT;
  while (found < TERM_KINDS && strcmp(sxl_operations[found].name, name) != 0) {
    ++found;
  }
  return found;
}

static int32_t fail_at(const struct parser *parser, const char *at, const char *expected) {
  if (*at == '\0') {
    return SXL_FAIL(SXL_ERROR_ARGUMENT, "the expression ends where %s should follow", expected);
  }
  return SXL_FAIL(SXL_ERROR_ARGUMENT, "the expression needs %s at character %td, before \"%.20s\"",
                  expected, at - parser->text + 1, at);
}

static int32_t hold(struct parser *parser, struct sxl_term term, bool is_open) {
  SXL_CHECK(parser->scope->syntax == SYNTAX_OF_XSUITE || parser->depth < SXL_DEEPEST_EXPRESSION,
            SXL_ERROR_ARGUMENT, "an expression may nest %d parentheses and operators at most",
            SXL_DEEPEST_EXPRESSION);
  SXL_RESERVE(parser->stack, parser->capacity, parser->depth + 1);
  parser->stack[parser->depth++] = (struct pending){term, is_open, 0};
  parser->wants_operand = true;
  return SXL_OK;
}

static struct pending *top(const struct parser *parser) {
  return parser->depth > 0 ? &parser->stack[parser->depth - 1] : NULL;
}

/* Emits the waiting operators that bind at least as tightly. */
static int32_t release(struct parser *parser, int precedence) {
  for (const struct pending *last = top(parser);
       last != NULL && !last->is_open &&
       (int)sxl_operations[last->term.operation].precedence >= precedence;
       last = top(parser)) {
    SXL_TRY(sxl_terms_push(parser->terms, last->term));
    --parser->depth;
  }
  return SXL_OK;
}

static int32_t find_function(const struct sxl_scope *scope, const char *name,
                             struct sxl_term *term) {
  *term = (struct sxl_term){.operation = TERM_TABLE};
  term->node = sxl_graph_find(scope->knobs->graph, NODE_FUNCTION, name, "");
  if (term->node != SXL_NO_NODE) {
    return SXL_OK;
  }
  term->operation = sxl_function_named(name);
  /* NumPy's numbers are written as calls. */
  SXL_CHECK(term->operation != TERM_KINDS || strcmp(name, "np.float64") == 0 ||
                strcmp(name, "np.int64") == 0,
            SXL_ERROR_NOT_FOUND, "there is no function '%.200s'", name);
  return SXL_OK;
}

static int32_t read_name(struct parser *parser) {
  const char *start = parser->at;
  const struct sxl_scope *scope = parser->scope;
  SXL_TRY(sxl_read_reference(&parser->at, scope->syntax, &parser->reference));
  if (parser->reference.referent == REFERS_TO_NOTHING) {
    return fail_at(parser, start, "a number or a name");
  }
  struct sxl_term term = {0};
  if (parser->reference.referent == REFERS_TO_FUNCTION) {
    SXL_TRY(find_function(scope, sxl_text_string(&parser->reference.name), &term));
    parser->at = sxl_skip_blanks(parser->at) + 1;
    return hold(parser, term, true);
  }
  SXL_TRY(scope->find(scope->context, &parser->reference, &term));
  parser->wants_operand = false;
  return sxl_terms_push(parser->terms, term);
}

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

static int32_t read_number(struct parser *parser) {
  char *end = NULL;
  const char *start = parser->at;
  const double number = sxl_parse_real(start, &end);
  if (!isfinite(number) || start[1] == 'x' || start[1] == 'X') {
    return fail_at(parser, start, "a finite decimal number");
  }
  parser->at = end;
  parser->wants_operand = false;
  return sxl_terms_push(parser->terms,
                        (struct sxl_term){.operation = TERM_NUMBER, .number = number});
}

static int32_t read_operand(struct parser *parser) {
  const char letter = *parser->at;
  if (is_digit(letter) || (letter == '.' && is_digit(parser->at[1]))) {
    return read_number(parser);
  }
  const bool inverts = letter == '~' && parser->scope->syntax == SYNTAX_OF_XSUITE;
  if (letter != '+' && letter != '-' && letter != '(' && !inverts) {
    return read_name(parser);
  }
  ++parser->at;
  const enum sxl_operation operation = inverts         ? TERM_INVERT
                                       : letter == '-' ? TERM_NEGATE
                                                       : TERM_KINDS;
  return letter == '+' ? SXL_OK
                       : hold(parser, (struct sxl_term){.operation = operation}, letter == '(');
}

/* Reads a comma or a closing parenthesis. */
static int32_t end_argument(struct parser *parser) {
  SXL_TRY(release(parser, 0));
  struct pending *open = top(parser);
  if (open == NULL) {
    return fail_at(parser, parser->at, "an operator");
  }
  const bool calls = open->term.operation != TERM_KINDS;
  const int commas = calls ? sxl_operations[open->term.operation].operands - 1 : 0;
  if (*parser->at != (open->commas < commas ? ',' : ')')) {
    return fail_at(parser, parser->at, open->commas < commas ? "a second argument" : "\")\"");
  }
  parser->wants_operand = *parser->at++ == ',';
  if (parser->wants_operand) {
    ++open->commas;
    return SXL_OK;
  }
  --parser->depth;
  return calls ? sxl_terms_push(parser->terms, open->term) : SXL_OK;
}

static enum sxl_operation take_operator(struct parser *parser) {
  const bool is_typed = parser->scope->syntax == SYNTAX_OF_USERS;
  for (int i = TERM_ADD; i < TERM_SQRT; ++i) {
    const struct sxl_operation_row *row = &sxl_operations[i];
    if (row->operands == 2 && strncmp(parser->at, row->name, strlen(row->name)) == 0) {
      const int meant = is_typed && i == TERM_XOR ? TERM_POWER : i;
      parser->at += strlen(row->name);
      return is_typed && meant >= TERM_INVERT && meant <= TERM_SHIFT_RIGHT ? TERM_KINDS : meant;
    }
  }
  return TERM_KINDS;
}

static int32_t read_operator(struct parser *parser) {
  const char *start = parser->at;
  if (*start == ')' || *start == ',') {
    return end_argument(parser);
  }
  const enum sxl_operation operation = take_operator(parser);
  if (operation == TERM_KINDS) {
    return fail_at(parser, start, "an operator");
  }
  /* Powers group from the right. Python would read a < b < c as two comparisons. */
  const int precedence = (int)sxl_operations[operation].precedence;
  const bool compares = precedence == BINDS_COMPARISON;
  SXL_TRY(release(parser, precedence + (compares || operation == TERM_POWER)));
  if (compares && top(parser) != NULL && !top(parser)->is_open) {
    return fail_at(parser, start, "parentheses round each comparison");
  }
  return hold(parser, (struct sxl_term){.operation = operation}, false);
}

static int32_t parse(struct parser *parser) {
  while (*(parser->at = sxl_skip_blanks(parser->at)) != '\0' || parser->wants_operand) {
    SXL_TRY(parser->wants_operand ? read_operand(parser) : read_operator(parser));
  }
  SXL_TRY(release(parser, 0));
  return parser->depth == 0 ? SXL_OK : fail_at(parser, parser->at, "\")\"");
}

int32_t sxl_parse_expression(const char *text, const struct sxl_scope *scope,
                             struct sxl_terms *terms) {
  SXL_CHECK(scope->syntax == SYNTAX_OF_XSUITE || strlen(text) <= SXL_LONGEST_EXPRESSION,
            SXL_ERROR_ARGUMENT, "an expression may have %d characters at most",
            SXL_LONGEST_EXPRESSION);
  struct parser parser = {scope, text, text, true, .terms = terms};
  const int32_t status = parse(&parser);
  free(parser.stack);
  sxl_reference_text_free(&parser.reference);
  return status;
}

static int32_t list_reference(const struct sxl_reference_text *reference,
                              const struct sxl_scope *scope, struct sxl_terms *terms) {
  struct sxl_term term = {0};
  const int32_t status = reference->referent == REFERS_TO_FUNCTION
                             ? find_function(scope, sxl_text_string(&reference->name), &term)
                             : scope->find(scope->context, reference, &term);
  if (status != SXL_OK) {
    return status == SXL_ERROR_MEMORY ? status : SXL_OK;
  }
  const bool reads = term.operation == TERM_LOAD || term.operation == TERM_TABLE;
  return reads ? sxl_terms_push(terms, term) : SXL_OK;
}

int32_t sxl_list_references(const char *text, const struct sxl_scope *scope,
                            struct sxl_terms *terms) {
  struct sxl_reference_text reference = {0};
  int32_t status = SXL_OK;
  while (status == SXL_OK && *text != '\0') {
    const char *start = text;
    status = sxl_read_reference(&text, scope->syntax, &reference);
    text += text == start;
    if (status == SXL_OK && reference.referent != REFERS_TO_NOTHING) {
      status = list_reference(&reference, scope, terms);
    }
  }
  sxl_reference_text_free(&reference);
  return status;
}
