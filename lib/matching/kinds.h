/* The sources of the values that targets and response matrices name. */
#ifndef SXL_MATCHING_KINDS_H
#define SXL_MATCHING_KINDS_H

#include "response/response.h"
#include "taylor/normal_form/driving_terms.h"

#include <stdbool.h>

struct sxl_value_kind {
  /* Whether the column, with or without a place, is one of this kind. The first kind that has it is
   * taken. */
  bool (*has)(const char *column, bool has_place);

  /* Gives single values, and columns whose rows the text column `name` names. It may give only
   * those that are asked for. */
  int32_t (*compute)(const sxl_optics *optics, struct sxl_name_array asked, sxl_table **table);

  /* As sxl_differentiate_optics(), for a table of this kind. */
  int32_t (*differentiate)(const sxl_optics *optics, const sxl_table *table,
                           int64_t parameter_count, const char *const *parameters, int64_t count,
                           const struct sxl_quantity *quantities, double *jacobian);

  /* The default tolerance of a target, or 0 if it has none. */
  double (*tolerance)(const char *column, double goal);
};

enum { KIND_NORMAL_FORM, KIND_TERMS_ALONG_RING, KIND_OPTICS, SXL_VALUE_KINDS };

extern const struct sxl_value_kind sxl_value_kinds[SXL_VALUE_KINDS];

#endif
