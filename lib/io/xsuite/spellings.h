/* The keys that Xsuite's files hold besides an element's attributes. */
#ifndef SXL_IO_XSUITE_SPELLINGS_H
#define SXL_IO_XSUITE_SPELLINGS_H

#include "lattice/catalogue.h"

enum sxl_meaning {
  UNKNOWN,
  ATTRIBUTE, /* The attribute itself, or an older name for it. */
  INERT,     /* It does not affect tracking, and is kept. */
  DERIVED,   /* It follows from the attributes, and is dropped when they change. */
  IF_ZERO,   /* It is supported only while it is zero. */
  RADIATION, /* As IF_ZERO, unless the line has radiation switched off. */
  /* These give an attribute where the file does not, and are otherwise derived. */
  SQUARE,
  SINE,
  COSINE,
  CURVATURE, /* With "length", it gives an angle. */
  IMPLIED    /* It is derived, and not supported where its attribute is missing. */
};

struct sxl_spelling {
  enum sxl_meaning meaning;
  enum sxl_attribute_id attribute;
};

struct sxl_spelling sxl_spelling_of(const struct sxl_type *type, const char *key);

#endif
