/* How a line radiates: by its magnets, its lumps of loss and diffusion, and its damping maps. The
 * caller holds the line's lock. */
#ifndef SXL_MODEL_RADIATION_STATE_H
#define SXL_MODEL_RADIATION_STATE_H

#include "lattice/elements.h"

/* RADIATION_QUANTUM if anything excites the beam, and otherwise RADIATION_MEAN or
 * RADIATION_NONE. */
enum sxl_radiation_model sxl_find_radiation(const sxl_elements *line);

/* The line may have no element that can follow `model`, so the caller checks the outcome with
 * sxl_find_radiation(). */
int32_t sxl_switch_radiation(sxl_elements *line, enum sxl_radiation_model model);

/* A LineSegmentMap that is switched off keeps its matrices. This lets those act again which the
 * model includes. */
int32_t sxl_restore_radiating_maps(sxl_elements *line, enum sxl_radiation_model model);

#endif
