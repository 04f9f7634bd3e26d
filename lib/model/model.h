/* A line's model: whether it has RF, radiates, and is tapered. All of these need the lock. */
#ifndef SXL_MODEL_MODEL_H
#define SXL_MODEL_MODEL_H

#include "lattice/elements.h"

/* A reference that is lighter than this, in eV, is an electron or a positron. */
#define SXL_HEAVIEST_ELECTRON 1e6

enum sxl_rf_state { RF_ON, RF_ABSENT, RF_NO_VOLTAGE, RF_NO_FREQUENCY };

/* A voltage that only a Drive gives counts too. */
int32_t sxl_find_rf_state(const sxl_elements *line, enum sxl_rf_state *state);
int32_t sxl_switch_rf_off(sxl_elements *line);

/* RADIATION_QUANTUM if anything excites the beam, and otherwise the mean or none. */
enum sxl_radiation_model sxl_find_radiation(const sxl_elements *line);

/* It may find nothing that can follow `model`, so the caller asks for the outcome. */
int32_t sxl_switch_radiation(sxl_elements *line, enum sxl_radiation_model model);

#endif
