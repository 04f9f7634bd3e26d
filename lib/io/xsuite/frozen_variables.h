/* The keys FREEZE_VAR_name of a line's config, which become its options freeze_zeta and
 * freeze_energy. */
#ifndef SXL_IO_XSUITE_FROZEN_VARIABLES_H
#define SXL_IO_XSUITE_FROZEN_VARIABLES_H

#include "io/xsuite/reader.h"

int32_t sxl_read_frozen_variables(struct sxl_reader *reader, json_object *config);
int32_t sxl_write_frozen_variables(json_object *config, const sxl_elements *elements);

#endif
