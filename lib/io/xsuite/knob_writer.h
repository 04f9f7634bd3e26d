/* Writes a line's knobs as Xsuite's xdeps has them. */
#ifndef SXL_IO_XSUITE_KNOB_WRITER_H
#define SXL_IO_XSUITE_KNOB_WRITER_H

#include "base/text.h"
#include "io/xsuite/document.h"
#include "lattice/elements.h"

/* Edits the document that the line was read from, or a blank one. Xsuite evaluates nothing as it
 * loads, so this also updates the elements of the document's other lines. */
int32_t sxl_write_knobs(const struct sxl_document *document, const sxl_elements *line);

/* Appends a document that holds only the knobs, for sxl_parse_knobs(). */
int32_t sxl_print_knobs(const sxl_elements *line, struct sxl_text *json);

#endif
