/* The matrices here are not scaled or turned at each row, as those of the optics' table are. So
 * each formula divides by the area of its mode, and none depends on the mode's phase. */
#include "response/formulas.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "taylor/expansion/energy.h"
#include "taylor/series/functions.h"
#include "taylor/series/substitution.h"

#include <string.h>

/* Each function has working series of its own, since they call each other. */
enum {
  CONVERSION,
  DELTA = CONVERSION + 2,
  DELTA_SLOPE,
  VALUE_SLOPE,
  AREA,
  SQUARE,
  NUMERATOR,
  DENOMINATOR,
  FIRST,
  SECOND,
  THIRD,
  CHROMATIC_A,
  CHROMATIC_B,
  WORK_SERIES
};

typedef const struct sxl_formulas *context;

static const struct sxl_algebra *algebra_of(context f) {
  return &f->modes->algebra;
}

static const struct sxl_series *entry(context f, int i, int j) {
  return SXL_ENTRY(f->modes->carried, i, j);
}

static double beta0_of(context f) {
  return sxl_beta0_at(f->modes->maps, f->modes->row);
}

static void find_delta(context f, struct sxl_series *out) {
  sxl_series_copy(algebra_of(f), out, &f->modes->orbit[FIELD_DELTA]);
  sxl_series_to_delta(algebra_of(f), out, beta0_of(f), &f->work[CONVERSION]);
}

/* Replaces a value by its derivative by `variable`, along the orbits of other momenta. */
static void differentiate_by(context f, struct sxl_series *value,
                             const struct sxl_series *variable) {
  sxl_series_differentiate(algebra_of(f), &f->work[DELTA_SLOPE], variable, 0);
  sxl_series_differentiate(algebra_of(f), &f->work[VALUE_SLOPE], value, 0);
  sxl_series_divide(algebra_of(f), value, &f->work[VALUE_SLOPE], &f->work[DELTA_SLOPE]);
}

static void differentiate(context f, struct sxl_series *value, int times) {
  for (int done = 0; done < times; ++done) {
    find_delta(f, &f->work[DELTA]);
    differentiate_by(f, value, &f->work[DELTA]);
  }
}

/* Adds the determinant of the rows i and k, in the columns of a mode. */
static void add_determinant(context f, struct sxl_series *sum, int i, int k, int mode) {
  sxl_series_add_product(algebra_of(f), sum, 1.0, entry(f, i, 2 * mode), entry(f, k, 2 * mode + 1));
  sxl_series_add_product(algebra_of(f), sum, -1.0, entry(f, i, 2 * mode + 1),
                         entry(f, k, 2 * mode));
}

/* The area of a mode in the first `planes` planes, without its sign. */
static const struct sxl_series *area_of(context f, int mode, int planes) {
  struct sxl_series *area = &f->work[AREA];
  sxl_series_set(algebra_of(f), area, 0.0);
  for (int plane = 0; plane < planes; ++plane) {
    add_determinant(f, area, 2 * plane, 2 * plane + 1, mode);
  }
  sxl_series_scale(algebra_of(f), area, area->terms[0] < 0.0 ? -1.0 : 1.0, area);
  return area;
}

/* The mean product of the coordinates i and k in a mode of unit emittance. */
static void find_moment(context f, struct sxl_series *out, int i, int k, int mode) {
  struct sxl_series *square = &f->work[SQUARE];
  sxl_series_multiply(algebra_of(f), square, entry(f, i, 2 * mode), entry(f, k, 2 * mode));
  sxl_series_add_product(algebra_of(f), square, 1.0, entry(f, i, 2 * mode + 1),
                         entry(f, k, 2 * mode + 1));
  sxl_series_divide(algebra_of(f), out, square,
                    area_of(f, mode, f->modes->solution->passage.planes));
}

static void beta_function(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  find_moment(f, out, 2 * formula->of, 2 * formula->of, formula->by);
}

static void alpha_function(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  find_moment(f, out, 2 * formula->of, 2 * formula->of + 1, formula->by);
  sxl_series_scale(algebra_of(f), out, -1.0, out);
}

static void gamma_function(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  find_moment(f, out, 2 * formula->of + 1, 2 * formula->of + 1, formula->by);
}

/* Divides by the share of the first mode's area that lies in the horizontal plane. */
static void uncouple(context f, struct sxl_series *out) {
  sxl_series_multiply(algebra_of(f), &f->work[NUMERATOR], out,
                      area_of(f, PLANE_X, f->modes->solution->passage.planes));
  sxl_series_divide(algebra_of(f), out, &f->work[NUMERATOR], area_of(f, PLANE_X, 1));
}

static void uncoupled_beta(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  beta_function(f, formula, out);
  uncouple(f, out);
}

static void uncoupled_alpha(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  alpha_function(f, formula, out);
  uncouple(f, out);
}

static void orbit(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  sxl_series_copy(algebra_of(f), out, &f->modes->orbit[formula->of]);
  differentiate(f, out, formula->delta_order);
}

static void delta(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  (void)formula;
  find_delta(f, out);
}

static void ptau(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  (void)formula;
  sxl_series_scale(algebra_of(f), out, beta0_of(f), &f->modes->orbit[FIELD_DELTA]);
}

static void slip(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  (void)formula;
  sxl_series_combine(algebra_of(f), out, 1.0, &f->modes->orbit[FIELD_ZETA], -1.0, f->first_zeta);
  differentiate_by(f, out, f->first_pzeta);
}

/* Cramer's rule gives the response to one of zeta and pzeta, with the other fixed. */
static void dispersion(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  const int other = FIELD_ZETA + FIELD_DELTA - formula->by;
  sxl_series_set(algebra_of(f), &f->work[NUMERATOR], 0.0);
  sxl_series_set(algebra_of(f), &f->work[DENOMINATOR], 0.0);
  add_determinant(f, &f->work[NUMERATOR], formula->of, other, PLANE_ZETA);
  add_determinant(f, &f->work[DENOMINATOR], formula->by, other, PLANE_ZETA);
  sxl_series_divide(algebra_of(f), out, &f->work[NUMERATOR], &f->work[DENOMINATOR]);
}

/* The angle of a mode in turns, less any whole ones. A coasting beam has no third mode. */
static void find_angle(context f, struct sxl_series *out, int mode) {
  if (mode == f->modes->solution->passage.planes) {
    sxl_series_set(algebra_of(f), out, 0.0);
    return;
  }
  sxl_series_atan2(algebra_of(f), out, entry(f, 2 * mode, 2 * mode + 1),
                   entry(f, 2 * mode, 2 * mode));
  sxl_series_scale(algebra_of(f), out, 1.0 / TWO_PI, out);
}

static void count_phase(context f, const struct sxl_formula *formula, struct sxl_series *out,
                        const struct sxl_series *origins) {
  find_angle(f, out, formula->of);
  sxl_series_combine(algebra_of(f), out, 1.0, out, -1.0, &origins[formula->of]);
  differentiate(f, out, formula->delta_order);
}

static void phase(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  count_phase(f, formula, out, f->initial_phases);
}

static void advance(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  count_phase(f, formula, out, f->first_phases);
}

/* A ring's chromaticities are by the momentum of the start, which a turn in 4-D need not keep. */
static void tune(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  if (f->modes->solution->is_open) {
    advance(f, formula, out);
    return;
  }
  advance(f, &(struct sxl_formula){.of = formula->of}, out);
  for (int done = 0; done < formula->delta_order; ++done) {
    sxl_series_differentiate(algebra_of(f), &f->work[VALUE_SLOPE], out, 0);
    sxl_series_copy(algebra_of(f), out, &f->work[VALUE_SLOPE]);
  }
}

static void chromatic_b(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  beta_function(f, formula, &f->work[FIRST]);
  sxl_series_log(algebra_of(f), out, &f->work[FIRST]);
  differentiate(f, out, 1);
}

static void chromatic_a(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  chromatic_b(f, formula, &f->work[SECOND]);
  alpha_function(f, formula, &f->work[THIRD]);
  sxl_series_copy(algebra_of(f), out, &f->work[THIRD]);
  differentiate(f, out, 1);
  sxl_series_add_product(algebra_of(f), out, -1.0, &f->work[SECOND], &f->work[THIRD]);
}

/* A root has no derivative at 0. It is given 0, the mean of the slopes on its two sides. */
static void find_root(context f, struct sxl_series *out, const struct sxl_series *square) {
  if (square->terms[0] > 0.0) {
    sxl_series_root(algebra_of(f), out, square);
  } else {
    sxl_series_set(algebra_of(f), out, 0.0);
  }
}

static void chromatic_w(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  struct sxl_series *a = &f->work[CHROMATIC_A];
  struct sxl_series *b = &f->work[CHROMATIC_B];
  chromatic_a(f, formula, a);
  chromatic_b(f, formula, b);
  sxl_series_multiply(algebra_of(f), &f->work[FIRST], a, a);
  sxl_series_add_product(algebra_of(f), &f->work[FIRST], 1.0, b, b);
  find_root(f, out, &f->work[FIRST]);
}

/* The geometric mean of the beta functions of mode 1 in one plane and of mode 2 in the other. */
static void find_mean_beta(context f, struct sxl_series *out, int first, int second) {
  find_moment(f, &f->work[FIRST], first, first, PLANE_X);
  find_moment(f, &f->work[SECOND], second, second, PLANE_Y);
  sxl_series_multiply(algebra_of(f), &f->work[THIRD], &f->work[FIRST], &f->work[SECOND]);
  find_root(f, out, &f->work[THIRD]);
}

static void coupling(context f, const struct sxl_formula *formula, struct sxl_series *out) {
  (void)formula;
  struct sxl_series *own = &f->work[NUMERATOR];
  struct sxl_series *shared = &f->work[DENOMINATOR];
  find_mean_beta(f, own, FIELD_X, FIELD_Y);
  find_mean_beta(f, shared, FIELD_Y, FIELD_X);
  sxl_series_multiply(algebra_of(f), &f->work[FIRST], own, shared);
  find_root(f, &f->work[SECOND], &f->work[FIRST]);
  sxl_series_combine(algebra_of(f), own, 0.5, own, 0.5, shared);
  sxl_series_divide(algebra_of(f), out, &f->work[SECOND], own);
}

#define PLANE_FORMULAS(x, X, other, OTHER, mode) \
  {#x, orbit, NEEDS_ORBIT, FIELD_##X, 0, 0}, {"p" #x, orbit, NEEDS_ORBIT, FIELD_P##X, 0, 0}, \
      {"dd" #x, orbit, NEEDS_ORBIT, FIELD_##X, 0, 2}, \
      {"ddp" #x, orbit, NEEDS_ORBIT, FIELD_P##X, 0, 2}, \
      {"bet" #x, beta_function, NEEDS_MODES, PLANE_##X, PLANE_##X, 0}, \
      {"alf" #x, alpha_function, NEEDS_MODES, PLANE_##X, PLANE_##X, 0}, \
      {"gam" #x, gamma_function, NEEDS_MODES, PLANE_##X, PLANE_##X, 0}, \
      {"bet" #other #mode, beta_function, NEEDS_MODES, PLANE_##OTHER, PLANE_##X, 0}, \
      {"alf" #other #mode, alpha_function, NEEDS_MODES, PLANE_##OTHER, PLANE_##X, 0}, \
      {"gam" #other #mode, gamma_function, NEEDS_MODES, PLANE_##OTHER, PLANE_##X, 0}, \
      {"bet" #x "_edw_teng", uncoupled_beta, NEEDS_MODES, PLANE_##X, PLANE_##X, 0}, \
      {"alf" #x "_edw_teng", uncoupled_alpha, NEEDS_MODES, PLANE_##X, PLANE_##X, 0}, \
      {"d" #x, dispersion, NEEDS_ALL_MODES, FIELD_##X, FIELD_DELTA, 0}, \
      {"dp" #x, dispersion, NEEDS_ALL_MODES, FIELD_P##X, FIELD_DELTA, 0}, \
      {"d" #x "_zeta", dispersion, NEEDS_ALL_MODES, FIELD_##X, FIELD_ZETA, 0}, \
      {"dp" #x "_zeta", dispersion, NEEDS_ALL_MODES, FIELD_P##X, FIELD_ZETA, 0}, \
      {"mu" #x, phase, NEEDS_MODES, PLANE_##X, 0, 0}, \
      {"dmu" #x, advance, NEEDS_MODES, PLANE_##X, 0, 1}, \
      {"q" #x, tune, NEEDS_MODES, PLANE_##X, 0, 0}, {"dq" #x, tune, NEEDS_MODES, PLANE_##X, 0, 1}, \
      {"ddq" #x, tune, NEEDS_MODES, PLANE_##X, 0, 2}, \
      {"a" #x "_chrom", chromatic_a, NEEDS_MODES, PLANE_##X, PLANE_##X, 1}, \
      {"b" #x "_chrom", chromatic_b, NEEDS_MODES, PLANE_##X, PLANE_##X, 1}, \
      {"w" #x "_chrom", chromatic_w, NEEDS_MODES, PLANE_##X, PLANE_##X, 1},

/* clang-format off */
static const struct sxl_formula table[] = {
    PLANE_FORMULAS(x, X, y, Y, 1)
    PLANE_FORMULAS(y, Y, x, X, 2)
    {"zeta", orbit, NEEDS_ORBIT, FIELD_ZETA, 0, 0},
    {"pzeta", orbit, NEEDS_ORBIT, FIELD_DELTA, 0, 0},
    {"delta", delta, NEEDS_ORBIT, 0, 0, 0},
    {"ptau", ptau, NEEDS_ORBIT, 0, 0, 0},
    {"muzeta", phase, NEEDS_ALL_MODES, PLANE_ZETA, 0, 0},
    {"slip", slip, NEEDS_ORBIT, 0, 0, 1},
    {"coupling", coupling, NEEDS_MODES, 0, 0, 0}};
/* clang-format on */

const struct sxl_formula *sxl_find_formula(const char *name) {
  for (int64_t i = 0; i < SXL_COUNT_OF(table); ++i) {
    if (strcmp(table[i].name, name) == 0) {
      return &table[i];
    }
  }
  return NULL;
}

static int32_t find_angles(context f, int64_t row, struct sxl_series *angles) {
  SXL_TRY(sxl_modes_move(f->modes, row));
  for (int mode = 0; mode < SXL_PLANES; ++mode) {
    find_angle(f, &angles[mode], mode);
  }
  return SXL_OK;
}

int32_t sxl_formulas_open(struct sxl_formulas *formulas, struct sxl_modes *modes) {
  *formulas = (struct sxl_formulas){.modes = modes};
  SXL_TRY(sxl_series_create(&modes->algebra, WORK_SERIES + 2 * SXL_PLANES + 3, &formulas->work));
  formulas->first_phases = formulas->work + WORK_SERIES;
  formulas->initial_phases = formulas->first_phases + SXL_PLANES;
  formulas->first_zeta = formulas->initial_phases + SXL_PLANES;
  formulas->first_pzeta = formulas->first_zeta + 1;
  formulas->result = formulas->first_pzeta + 1;
  const struct sxl_solution *solution = modes->solution;
  SXL_TRY(find_angles(formulas, solution->is_open ? solution->initial_row : 0,
                      formulas->initial_phases));
  SXL_TRY(find_angles(formulas, 0, formulas->first_phases));
  sxl_series_copy(&modes->algebra, formulas->first_zeta, &modes->orbit[FIELD_ZETA]);
  sxl_series_copy(&modes->algebra, formulas->first_pzeta, &modes->orbit[FIELD_DELTA]);
  return SXL_OK;
}

void sxl_formulas_close(struct sxl_formulas *formulas) {
  free(formulas->work);
}

int32_t sxl_evaluate_formula(const struct sxl_formulas *formulas, const struct sxl_formula *formula,
                             int64_t row, const struct sxl_series **result) {
  SXL_TRY(sxl_modes_move(formulas->modes, row));
  formula->evaluate(formulas, formula, formulas->result);
  *result = formulas->result;
  return SXL_OK;
}
