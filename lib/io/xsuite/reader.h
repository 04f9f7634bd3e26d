/* The state of reading one Xsuite file. */
#ifndef SXL_IO_XSUITE_READER_H
#define SXL_IO_XSUITE_READER_H

#include "io/xsuite/document.h"
#include "io/xsuite/refusals.h"
#include "lattice/elements.h"

struct sxl_reader {
  struct sxl_document document;
  sxl_elements *elements;
  struct sxl_refusals refusals;
  int depth; /* The depth of references from one element to another. */
};

#endif
