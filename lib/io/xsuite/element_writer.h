/* Writes elements into an Xsuite file. */
#ifndef SXL_IO_XSUITE_ELEMENT_WRITER_H
#define SXL_IO_XSUITE_ELEMENT_WRITER_H

#include "io/xsuite/document.h"
#include "lattice/elements.h"

/* Adds or rewrites the element's entry. An entry that is as the file had it is left alone. */
int32_t sxl_write_element(const struct sxl_document *document, const struct sxl_element *element);

#endif
