/* From terms back to text.
 *
 * Xsuite runs this text as Python. So it is made only of our own operators, of numbers that we
 * format, and of names inside escaped strings. */
#ifndef SXL_EXPRESSIONS_PRINTER_H
#define SXL_EXPRESSIONS_PRINTER_H

#include "expressions/graph.h"
#include "expressions/references.h"

/* The node as an expression would refer to it. */
void sxl_print_reference(struct sxl_text *text, const struct sxl_graph *graph, int32_t node,
                         enum sxl_syntax syntax);

/* The node as a parameter, without quotes. */
void sxl_print_parameter(struct sxl_text *text, const struct sxl_graph *graph, int32_t node);

/* For Xsuite, an expression that came from a file is that file's own text. */
void sxl_print_expression(struct sxl_text *text, const struct sxl_graph *graph, int32_t node,
                          enum sxl_syntax syntax);

/* Puts "knob 'kqf': " or the like before the current error message, and passes `status` on. */
int32_t sxl_node_prefix_error(const struct sxl_graph *graph, int32_t node, int32_t status);

#endif
