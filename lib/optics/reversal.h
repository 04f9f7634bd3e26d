/* The optics as they are seen against the beam's direction, as is usual for the LHC's second beam.
 */
#ifndef SXL_OPTICS_REVERSAL_H
#define SXL_OPTICS_REVERSAL_H

#include "base/table.h"

/* Makes a table with the rows in reverse order, in a frame that is turned by half a turn about y.
 * The table keeps `proper` for sxl_table_original(), since particles stay in the beam's own
 * frame. */
int32_t sxl_reverse_optics(sxl_table *proper, sxl_table **reversed);

#endif
