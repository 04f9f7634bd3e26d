/* Where Xsuite's space charge and beam-beam are more than a flat list of attributes. Both calls
 * come after those attributes, and do nothing for other types. */
#ifndef SXL_IO_XSUITE_BEAM_FIELDS_H
#define SXL_IO_XSUITE_BEAM_FIELDS_H

#include "io/xsuite/reader.h"

int32_t sxl_read_beam_field(struct sxl_reader *reader, struct sxl_element *element,
                            json_object *description);
int32_t sxl_write_beam_field(json_object *description, const struct sxl_element *element);

#endif
