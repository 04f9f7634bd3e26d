/* Reads the elements of an Xsuite file. */
#ifndef SXL_IO_XSUITE_ELEMENT_READER_H
#define SXL_IO_XSUITE_ELEMENT_READER_H

#include "io/xsuite/reader.h"

/* Finds the element `name`, defining it from the file the first time. An element of a type that we
 * lack is noted as refused, and defined as a marker so that reading can go on. */
int32_t sxl_read_element(struct sxl_reader *reader, const char *name, struct sxl_element **element);

#endif
