/* Lumps: elements of the Accelerator Toolbox that give the radiation of a ring at one place. The
 * caller holds the line's lock. */
#ifndef SXL_LATTICE_LUMPS_H
#define SXL_LATTICE_LUMPS_H

#include "lattice/elements.h"

/* Whether a lump stands for the radiation of the ring's magnets, so that they must not add theirs.
 * A plain loss of energy does not, since it stands for a device that the line lacks. */
bool sxl_has_lumped_radiation(const sxl_elements *line);

/* The fraction of its momentum that the reference loses in a lump, or 0 for another element. */
double sxl_lumped_loss(const sxl_elements *line, const struct sxl_element *element);

/* Switches each lump of diffusion on or off. One that is off has IdentityPass, and keeps its
 * matrix. */
int32_t sxl_switch_diffusion(sxl_elements *line, bool on);

#endif
