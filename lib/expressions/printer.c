#include "expressions/printer.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static void print_keyed(struct sxl_text *text, const char *container, const char *key) {
  sxl_text_append(text, "%s['", container);
  for (; *key != '\0'; ++key) {
    if ((unsigned char)*key < ' ' || *key == '\x7f') {
      sxl_text_append(text, "\\x%02x", (unsigned)*key);
    } else {
      sxl_text_append_bytes(text, "\\", *key == '\\' || *key == '\'');
      sxl_text_append_bytes(text, key, 1);
    }
  }
  sxl_text_append_bytes(text, "']", 2);
}

void sxl_print_parameter(struct sxl_text *text, const struct sxl_graph *graph, int32_t node) {
  const char *name = sxl_graph_text(graph, graph->nodes[node].name);
  const char *member = sxl_graph_text(graph, graph->nodes[node].member);
  const int64_t start = text->length;
  sxl_text_append(text, "%s%s%s", name, *member != '\0' ? "." : "", member);
  /* A knob of the same name would be found first. */
  if (text->status == SXL_OK && *member != '\0' &&
      sxl_graph_find(graph, NODE_KNOB, text->data + start, "") != SXL_NO_NODE) {
    text->length = start;
    sxl_text_append(text, "%s->%s", name, member);
  }
}

void sxl_print_reference(struct sxl_text *text, const struct sxl_graph *graph, int32_t node,
                         enum sxl_syntax syntax) {
  const struct sxl_knob_node *named = &graph->nodes[node];
  const char *name = sxl_graph_text(graph, named->name);
  const bool is_verbatim = named->kind == NODE_UNSUPPORTED && named->member == 0;
  if (is_verbatim || (syntax == SYNTAX_OF_USERS && sxl_is_plain_name(name))) {
    sxl_print_parameter(text, graph, node);
  } else if (named->kind == NODE_KNOB || named->kind == NODE_FUNCTION) {
    print_keyed(text, named->kind == NODE_KNOB ? "vars" : "f", name);
  } else {
    print_keyed(text, "element_refs", name);
    if (syntax == SYNTAX_OF_XSUITE && named->holder != 0) {
      sxl_text_append(text, ".%s", sxl_graph_text(graph, named->holder));
    }
    sxl_text_append(text, ".%s", sxl_graph_text(graph, named->member));
  }
}

/* A term on its way out, in a walk of the tree that needs no recursion. */
struct visit {
  int32_t term;
  int done; /* Its operands that have been printed. */
  bool is_enclosed;
};

struct printer {
  struct sxl_text *text;
  const struct sxl_graph *graph;
  enum sxl_syntax syntax;
  const struct sxl_term *terms;
  int32_t *starts; /* For each term, the first term of its operands. */
  struct visit *stack;
};

static int precedence_of(const struct sxl_term *term) {
  const bool is_negative = term->operation == TERM_NUMBER && signbit(term->number);
  return is_negative ? BINDS_SIGN : (int)sxl_operations[term->operation].precedence;
}

static bool needs_parentheses(const struct sxl_term *outer, int operand,
                              const struct sxl_term *inner) {
  const int outside = precedence_of(outer);
  const bool groups_here = outside == BINDS_POWER ? operand == 1 : operand == 0;
  const bool needs_more = outside == BINDS_COMPARISON || !groups_here;
  return outside != BINDS_CALL && precedence_of(inner) < outside + needs_more;
}

/* Prints what stands before operand `done`, or after the last. */
static void print_part(const struct printer *printer, const struct sxl_term *term, int done) {
  const struct sxl_operation_row *row = &sxl_operations[term->operation];
  struct sxl_text *text = printer->text;
  if (term->operation == TERM_NUMBER) {
    sxl_text_append(text, "%s", sxl_format_real(term->number).text);
  } else if (term->operation == TERM_LOAD) {
    sxl_print_reference(text, printer->graph, term->node, printer->syntax);
  } else if (row->precedence != BINDS_CALL) {
    if (done == row->operands - 1) {
      sxl_text_append(text, row->operands == 2 ? " %s " : "%s", row->name);
    }
  } else if (done > 0) {
    sxl_text_append(text, done < row->operands ? ", " : ")");
  } else if (term->operation == TERM_TABLE) {
    sxl_print_reference(text, printer->graph, term->node, printer->syntax);
    sxl_text_append(text, "(");
  } else {
    sxl_text_append(text, "%s%s(", printer->syntax == SYNTAX_OF_XSUITE ? "f." : "", row->name);
  }
}

static void print_terms(const struct printer *printer, int32_t count) {
  int32_t *starts = printer->starts;
  for (int32_t i = 0; i < count; ++i) {
    starts[i] = i;
    for (int left = sxl_operations[printer->terms[i].operation].operands; left > 0; --left) {
      starts[i] = starts[starts[i] - 1];
    }
  }
  printer->stack[0] = (struct visit){count - 1, 0, false};
  for (int64_t depth = 1; depth > 0;) {
    struct visit *visit = &printer->stack[depth - 1];
    const struct sxl_term *term = &printer->terms[visit->term];
    const int operands = sxl_operations[term->operation].operands;
    sxl_text_append_bytes(printer->text, "(", visit->is_enclosed && visit->done == 0);
    print_part(printer, term, visit->done);
    if (visit->done == operands) {
      sxl_text_append_bytes(printer->text, ")", visit->is_enclosed);
      --depth;
    } else {
      const int32_t inner =
          (visit->done == operands - 1 ? visit->term : starts[visit->term - 1]) - 1;
      printer->stack[depth++] =
          (struct visit){inner, 0, needs_parentheses(term, visit->done++, &printer->terms[inner])};
    }
  }
}

static bool works_on_bits(const struct sxl_term *terms, int32_t count) {
  bool found = false;
  for (int32_t i = 0; i < count; ++i) {
    found |= terms[i].operation >= TERM_INVERT && terms[i].operation <= TERM_SHIFT_RIGHT;
  }
  return found;
}

void sxl_print_expression(struct sxl_text *text, const struct sxl_graph *graph, int32_t node,
                          enum sxl_syntax syntax) {
  const struct sxl_knob_node *printed = &graph->nodes[node];
  const struct sxl_term *terms = graph->terms + printed->first_term;
  const int32_t count = printed->term_count;
  syntax = works_on_bits(terms, count) ? SYNTAX_OF_XSUITE : syntax;
  if (count == 0 || printed->is_opaque || (printed->source != 0 && syntax == SYNTAX_OF_XSUITE)) {
    sxl_text_append(text, "%s", sxl_graph_text(graph, printed->source));
    return;
  }
  const struct printer printer = {text,
                                  graph,
                                  syntax,
                                  terms,
                                  sxl_allocate(count, sizeof *printer.starts),
                                  sxl_allocate(count, sizeof *printer.stack)};
  if (printer.starts != NULL && printer.stack != NULL) {
    print_terms(&printer, count);
  } else {
    text->status = SXL_ERROR_MEMORY;
  }
  free(printer.starts);
  free(printer.stack);
}

int32_t sxl_node_prefix_error(const struct sxl_graph *graph, int32_t node, int32_t status) {
  if (status != SXL_OK) {
    const struct sxl_knob_node *named = &graph->nodes[node];
    const char *kind = named->kind == NODE_KNOB       ? "knob "
                       : named->kind == NODE_FUNCTION ? "function "
                                                      : "";
    sxl_error_prefix("%s'%.200s%s%.100s': ", kind, sxl_graph_text(graph, named->name),
                     named->member != 0 ? "." : "", sxl_graph_text(graph, named->member));
  }
  return status;
}
