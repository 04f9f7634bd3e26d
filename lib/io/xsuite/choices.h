/* What sixlane chooses for its converged magnets, in a file that must mean the same to Xsuite.
 *
 * The file states each choice as an ordinary attribute, and the terms of a turned face as thin
 * elements beside the magnet. A note in each one's "extra" lets us make the choices open again. */
#ifndef SXL_IO_XSUITE_CHOICES_H
#define SXL_IO_XSUITE_CHOICES_H

#include "io/xsuite/document.h"
#include "lattice/elements.h"

/* Makes the line that Xsuite is to see: a copy, to be released even after a failure, or NULL if the
 * line will do as it is. */
int32_t sxl_state_choices(const sxl_elements *line, sxl_elements **stated);

/* Adds the notes to a document in which `stated` has been written. */
int32_t sxl_write_choices(const struct sxl_document *document, const sxl_elements *line,
                          const sxl_elements *stated);

/* Makes the choices open again, in a line that has just been read. A choice that was changed since
 * it was saved is the user's, and leaves its magnet as the file has it. */
int32_t sxl_reopen_choices(const struct sxl_document *document, sxl_elements *line);

#endif
