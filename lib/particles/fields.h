/* What users know of the stored fields: their names, their meanings and their public rows. */
#ifndef SXL_PARTICLES_FIELDS_H
#define SXL_PARTICLES_FIELDS_H

#include "base/error.h"
#include "kernels/interface/fields.h"

struct sxl_field_info {
  const char *name, *unit, *summary;
  union sxl_word default_value;
};

/* Indexed by enum sxl_field. */
extern const struct sxl_field_info sxl_fields[SXL_FIELDS];

/* The field in each public row. Whatever order users or files can see must follow the rows. */
extern const enum sxl_field sxl_field_in_row[SXL_FIELDS];

/* SXL_FIELDS if no field has the name. */
enum sxl_field sxl_field_named(const char *name);

/* As sxl_field_named(), with an error that lists the fields. */
int32_t sxl_field_find(const char *name, enum sxl_field *field);

#endif
