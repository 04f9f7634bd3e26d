/* The optics as they are seen against the beam's direction, as is usual for the LHC's second beam.
 */
#ifndef SXL_OPTICS_REVERSAL_H
#define SXL_OPTICS_REVERSAL_H

#include "optics/rows.h"

/* Where the reversed position and phases are 0, in the beam's own. */
struct sxl_origins {
  double s, phases[SXL_PLANES];
};

struct sxl_origins sxl_origins_of(const struct sxl_rows *rows, const struct sxl_passage *passage,
                                  bool is_open);

/* Makes a table with the rows in reverse order, in a frame that is turned by half a turn about y.
 * The table keeps `proper` for sxl_table_original(), since particles stay in the beam's own
 * frame. `has_end` is as in struct sxl_rows. */
int32_t sxl_reverse_optics(sxl_table *proper, struct sxl_origins origins, bool has_end,
                           sxl_table **reversed);

/* Whether the column of that name is negated in the reversed frame. */
bool sxl_changes_sign(const char *name);

#endif
