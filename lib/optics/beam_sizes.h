/* The rms sizes of a beam that follows the optics. */
#ifndef SXL_OPTICS_BEAM_SIZES_H
#define SXL_OPTICS_BEAM_SIZES_H

#include "optics/work.h"

/* Whether the request leaves some of a beam's emittances to the radiation integrals. */
bool sxl_sizes_need_integrals(const struct sxl_optics_work *work);

/* Gives the two geometric emittances and sigma_delta at `row`: those of the request, or else those
 * of the equilibrium that the table has, or else NaN. */
int32_t sxl_complete_sizes(const struct sxl_optics_work *work, int64_t row,
                           double sizes[SXL_PLANES]);

void sxl_set_emittances(struct sxl_rows *rows, int64_t row, const double sizes[SXL_PLANES]);

/* Adds sigma_x and the like, for each plane whose emittance is known. */
void sxl_add_beam_sizes(struct sxl_table_builder *table, struct sxl_rows *rows);

#endif
