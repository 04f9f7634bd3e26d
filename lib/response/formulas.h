/* The values of the optics that have exact derivatives, as series. Their definitions are those of
 * lib/optics. */
#ifndef SXL_RESPONSE_FORMULAS_H
#define SXL_RESPONSE_FORMULAS_H

#include "response/modes.h"

struct sxl_formulas;
struct sxl_formula;

/* What the maps must hold for a formula. */
enum sxl_formula_need {
  NEEDS_ORBIT,     /* Only the orbit, at each offset of delta. */
  NEEDS_MODES,     /* Matrices too. */
  NEEDS_ALL_MODES, /* Also their columns for zeta. */
};

struct sxl_formula {
  const char *name;
  void (*evaluate)(const struct sxl_formulas *formulas, const struct sxl_formula *formula,
                   struct sxl_series *out);
  enum sxl_formula_need need;
  int of, by;      /* A plane or a coordinate, and the mode or the coordinate that drives it. */
  int delta_order; /* The highest derivative by delta that it holds. */
};

/* Gives NULL for a name that has none. "coupling" is the closest approach of the tunes, per their
 * distance; and "slip" is the change of zeta from the first row, per pzeta. */
const struct sxl_formula *sxl_find_formula(const char *name);

struct sxl_formulas {
  struct sxl_modes *modes;
  struct sxl_series *first_phases, *initial_phases, *first_zeta, *first_pzeta, *result, *work;
};

/* `formulas` is to be closed even after a failure. */
int32_t sxl_formulas_open(struct sxl_formulas *formulas, struct sxl_modes *modes);
void sxl_formulas_close(struct sxl_formulas *formulas);

/* Gives the formula's series at a row, which holds until the next call. */
int32_t sxl_evaluate_formula(const struct sxl_formulas *formulas, const struct sxl_formula *formula,
                             int64_t row, const struct sxl_series **result);

#endif
