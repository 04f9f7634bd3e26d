/* The settings of an Xsuite line that bear on results, but are no part of its elements. */
#ifndef SXL_IO_XSUITE_PRESETS_H
#define SXL_IO_XSUITE_PRESETS_H

#include "io/xsuite/json.h"
#include "lattice/elements.h"

/* From the line's "_extra_config" and its reference particle, either of which may be NULL. */
int32_t sxl_read_presets(json_object *extra, json_object *particle, struct sxl_presets *presets);

#endif
