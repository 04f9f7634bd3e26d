/* The keys of Xsuite's monitors that are not plain attributes. */
#ifndef SXL_IO_XSUITE_MONITORS_H
#define SXL_IO_XSUITE_MONITORS_H

#include "io/xsuite/json.h"
#include "lattice/element.h"

bool sxl_is_monitor_key(const struct sxl_element *element, const char *key);
int32_t sxl_read_monitor_key(struct sxl_element *element, const char *key, json_object *value);

/* Puts the attributes that were written into the form that Xsuite reads. */
int32_t sxl_write_monitor(json_object *description, const struct sxl_element *element);

#endif
