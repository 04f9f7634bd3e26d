/* The rms sizes of a beam that follows the optics. */
#ifndef SXL_OPTICS_BEAM_SIZES_H
#define SXL_OPTICS_BEAM_SIZES_H

#include "optics/work.h"

/* Whether the request leaves some of a beam's emittances to the radiation integrals. */
bool sxl_sizes_need_integrals(const struct sxl_optics_work *work);

/* Sets the rows' emittances: those of the request at `row`, or else those of the equilibrium that
 * the table has. */
int32_t sxl_choose_emittances(const struct sxl_optics_work *work, int64_t row);

/* Adds sigma_x and the like, for each plane whose emittance is known. */
void sxl_add_beam_sizes(struct sxl_table_builder *table, struct sxl_rows *rows);

#endif
