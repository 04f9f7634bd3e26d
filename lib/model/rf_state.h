/* Whether a line's cavities accelerate, and how to switch them off. The caller holds the line's
 * lock. */
#ifndef SXL_MODEL_RF_STATE_H
#define SXL_MODEL_RF_STATE_H

#include "lattice/elements.h"

enum sxl_rf_state { RF_ON, RF_OFF, RF_ABSENT, RF_NO_VOLTAGE, RF_NO_FREQUENCY };

/* A voltage that only a Drive gives counts too. */
int32_t sxl_find_rf_state(const sxl_elements *line, enum sxl_rf_state *state);
int32_t sxl_switch_rf_off(sxl_elements *line);

#endif
