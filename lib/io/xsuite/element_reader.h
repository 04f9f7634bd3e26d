/* Reads the elements of an Xsuite file. */
#ifndef SXL_IO_XSUITE_ELEMENT_READER_H
#define SXL_IO_XSUITE_ELEMENT_READER_H

#include "io/xsuite/document.h"
#include "io/xsuite/refusals.h"
#include "lattice/elements.h"

struct sxl_reader {
  struct sxl_document document;
  sxl_elements *elements;
  struct sxl_refusals refusals;
  int depth; /* Of references from one element to another. */
};

/* Finds the element `name`, defining it from the file the first time. One of a type that we lack
 * is noted as refused, and defined as a marker so that reading can go on. */
int32_t sxl_read_element(struct sxl_reader *reader, const char *name, struct sxl_element **element);

#endif
