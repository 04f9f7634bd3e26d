/* The options of an sxl_optics, and the request that they make. */
#ifndef SXL_OPTICS_SETTINGS_H
#define SXL_OPTICS_SETTINGS_H

#include "optics/request.h"

/* The orbit comes first, in the order of the fields. Each initial value has the name of a column.
 */
enum sxl_optics_option {
  OPTICS_BETX = SXL_PHASE_SPACE,
  OPTICS_ALFX,
  OPTICS_DX,
  OPTICS_DPX,
  OPTICS_BETY,
  OPTICS_ALFY,
  OPTICS_DY,
  OPTICS_DPY,
  OPTICS_MUX,
  OPTICS_MUY,
  OPTICS_MUZETA,
  OPTICS_AX_CHROM,
  OPTICS_AY_CHROM,
  OPTICS_BX_CHROM,
  OPTICS_BY_CHROM,
  OPTICS_DDX,
  OPTICS_DDPX,
  OPTICS_DDY,
  OPTICS_DDPY,
  OPTICS_INITIAL_VALUES,
  OPTICS_BETS = OPTICS_INITIAL_VALUES,
  OPTICS_INIT_AT,
  OPTICS_START,
  OPTICS_END,
  OPTICS_SYNCHROTRON_MOTION,
  OPTICS_TURN,
  OPTICS_NUM_TURNS,
  OPTICS_REVERSE,
  OPTICS_ONLY_ORBIT,
  OPTICS_RADIATION_INTEGRALS,
  OPTICS_GEMITT_X,
  OPTICS_GEMITT_Y,
  OPTICS_NEMITT_X,
  OPTICS_NEMITT_Y,
  OPTICS_SIGMA_DELTA,
  OPTICS_POPULATION,
  OPTICS_SIGMA_ZETA,
  OPTICS_COASTING,
  OPTICS_COULOMB_LOG,
  OPTICS_STEADY_STATE,
  OPTICS_COUPLED_SHARE,
  OPTICS_OPTIONS
};

extern const struct sxl_option sxl_optics_options[];

/* A row of another table, in the beam's own frame. */
struct sxl_initial_row {
  bool is_given, synchrotron_motion;
  bool is_reversed; /* Its phases, alone, are as its table shows them. */
  double values[OPTICS_INITIAL_VALUES];
  struct sxl_matrix normalizer;
};

struct sxl_optics_settings {
  double options[OPTICS_OPTIONS];
  bool is_set[OPTICS_OPTIONS]; /* Whether the caller has set the option. */
  struct sxl_initial_row row;
};

int32_t sxl_read_initial_row(const sxl_table *twiss, int64_t row, struct sxl_initial_row *initial);

/* The line must not be locked. */
int32_t sxl_make_order(const struct sxl_optics_settings *settings, const sxl_elements *line,
                       struct sxl_optics_order *order);

#endif
