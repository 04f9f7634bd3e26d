/* From the text of an expression to its terms. Nothing recurses, and nothing is run as code. */
#ifndef SXL_EXPRESSIONS_PARSER_H
#define SXL_EXPRESSIONS_PARSER_H

#include "expressions/graph.h"
#include "expressions/references.h"

/* These hold for users' syntax. Python, which reads what we save, takes 200 parentheses. */
enum { SXL_LONGEST_EXPRESSION = 65536, SXL_DEEPEST_EXPRESSION = 100 };

struct sxl_scope {
  enum sxl_syntax syntax;
  const struct sxl_knobs *knobs; /* It has the functions. */
  /* Gives the term that stands for any reference but a function. */
  int32_t (*find)(void *context, const struct sxl_reference_text *reference, struct sxl_term *term);
  void *context;
};

/* Appends to `terms`, which is to be freed even after a failure. */
int32_t sxl_parse_expression(const char *text, const struct sxl_scope *scope,
                             struct sxl_terms *terms);

/* For a text that does not parse: appends a term for each reference in it that can be found. */
int32_t sxl_list_references(const char *text, const struct sxl_scope *scope,
                            struct sxl_terms *terms);

/* The built-in function of a name, or TERM_KINDS. */
enum sxl_operation sxl_function_named(const char *name);

#endif
