/* The table of a normal form. */
#ifndef SXL_TAYLOR_NORMAL_FORM_TABLE_H
#define SXL_TAYLOR_NORMAL_FORM_TABLE_H

#include "taylor/normal_form/normalization.h"

int32_t sxl_tabulate_normal_form(const struct sxl_normalization *form, sxl_table **table);

#endif
