/* Writes the part of a GPU's kernel that runs the superinstructions. */
#ifndef SXL_COMPILER_ROW_SOURCE_H
#define SXL_COMPILER_ROW_SOURCE_H

#include "base/text.h"
#include "compiler/rows.h"

/* Appends the definition of run_superinstructions(), which kernels/tracker/interpreter.h declares.
 * It runs any code that is marked with these rows, and is fastest where they follow each other as
 * they do in `code`. */
void sxl_write_row_source(const struct sxl_rows *rows, const struct sxl_code *code,
                          struct sxl_text *source);

#endif
