#include "compiler/ops/cost.h"

#include "kernels/maps/at_radiation.h"
#include "kernels/maps/kick_map.h"
#include "kernels/maps/wiggler.h"

#include <stdbool.h>

/* The costs are counted from the maps in kernels/maps/, along their usual paths; those of AT's maps
 * are estimates. A fused multiply-add, a division and a square root each count as one; comparisons
 * and users' own code count as none. */
enum {
  DRIFT = 5,
  SETTLING = 6,
  CANONICAL = SETTLING + 3,
  ENERGY = 11,
  PTAU = ENERGY + 9,
  GAUSSIAN_KICK = 218,
  SLICE_WORD = 23, /* A collision has 20 other words. */
  RADIATING_KICK = DRIFT + 30,
  WEAKLY_RADIATING_KICK = DRIFT + 13,
  PHASOR = 36
};

static const struct {
  int fixed, each;
} costs[OP_KINDS] = {[OP_DRIFT] = {DRIFT, 0},
                     [OP_THIN_BEND] = {5, 6},
                     [OP_THIN_QUADRUPOLE] = {1, DRIFT + 2},
                     [OP_THIN_SEXTUPOLE] = {1, DRIFT + 6},
                     [OP_THIN_OCTUPOLE] = {1, DRIFT + 8},
                     [OP_THIN_DECAPOLE] = {1, DRIFT + 10},
                     [OP_MULTIPOLE] = {DRIFT - 2, 4},
                     [OP_CURVED_MULTIPOLE] = {DRIFT + 1, 4},
                     [OP_CURVED_KICK] = {8, 0},
                     [OP_LINEAR_EDGE] = {DRIFT + 4, 0},
                     [OP_SHIFT] = {DRIFT + 2, 0},
                     [OP_ROLL] = {DRIFT + 8, 0},
                     [OP_RECTANGLE] = {DRIFT, 0},
                     [OP_ELLIPSE] = {DRIFT + 4, 0},
                     [OP_CORNERS] = {8, 0},
                     [OP_GLOBAL_LIMIT] = {DRIFT, 0},
                     [OP_LIMIT_MARGIN] = {DRIFT + 2, 0},
                     [OP_EXACT_DRIFT] = {11, 0},
                     [OP_POLAR_DRIFTS] = {7, 18},
                     [OP_SECTOR] = {36, 0},
                     [OP_MATRIX] = {85, 0},
                     [OP_SOLENOID] = {43, 0},
                     [OP_THIN_SOLENOID] = {41, 0},
                     [OP_DIPOLE_FRINGE] = {PHASOR + 70, 0},
                     [OP_MULTIPOLE_FRINGE] = {42, 16},
                     [OP_SOFTENING] = {PHASOR + 12, 0},
                     [OP_SLOPE_EDGE] = {20, 0},
                     [OP_SLOPE_FRINGE] = {20, 0},
                     [OP_SOFT_FRINGE] = {125, 0},
                     [OP_POTENTIAL_KICK] = {5, 9}, /* For the usual fifth degree. */
                     [OP_AT_BEND_EDGE] = {PHASOR + 14, 0},
                     [OP_AT_QUADRUPOLE_FRINGE] = {50, 0},
                     [OP_AT_LINEAR_FRINGE] = {40, 0},
                     [OP_AT_DIPOLE_FRINGE] = {PHASOR + 70, 0},
                     [OP_AT_LINEAR] = {85, 0},
                     [OP_AT_SECOND_ORDER_BEND] = {1200, 120}, /* For AT's usual ten steps. */
                     [OP_SPACE_CHARGE] = {DRIFT + GAUSSIAN_KICK + 10, 20},
                     [OP_BORIS_KICK] = {30, 1},
                     [OP_RAMP_CURVATURE] = {40, 4},
                     [OP_BEAM_BEAM] = {DRIFT + GAUSSIAN_KICK + 8, 0},
                     [OP_COLLISION] = {CANONICAL + PTAU + 90 - 20 * SLICE_WORD, SLICE_WORD},
                     [OP_RF] = {CANONICAL + PHASOR + PTAU + 17, 3},
                     [OP_ENERGY_KICK] = {CANONICAL + PTAU + 2, 0},
                     [OP_REFERENCE] = {CANONICAL + ENERGY + 13, 0},
                     [OP_SLOPES] = {CANONICAL + 7, 0},
                     [OP_ADVANCE] = {CANONICAL + 1, 0},
                     [OP_EXCITER] = {CANONICAL - 8, 2},
                     [OP_AC_DIPOLE] = {CANONICAL + PHASOR + 12, 0},
                     [OP_AT_CRAB] = {CANONICAL + PHASOR + PTAU + 22, 0},
                     [OP_AT_SIGNAL] = {CANONICAL + PHASOR - 20, 2},
                     [OP_LONGITUDINAL_LIMIT] = {CANONICAL + 6, 0},
                     [OP_FIELD_MAP] = {CANONICAL + PTAU + 248, 0},
                     [OP_TAYLOR] = {CANONICAL + PTAU + 1, 1},
                     [OP_SLOPE_TAYLOR] = {CANONICAL + ENERGY + 10, 1},
                     [OP_DISPERSION] = {CANONICAL + 17, 0},
                     [OP_BETATRON] = {CANONICAL + 2 * PHASOR + 22, 1},
                     [OP_AT_DETUNING] = {CANONICAL + 2 * PHASOR + 31, 1},
                     [OP_SYNCHROTRON] = {CANONICAL + PHASOR + PTAU + 18, 0},
                     [OP_SLIP] = {CANONICAL + 3, 0},
                     [OP_NOISE] = {CANONICAL + PTAU + 3 * (PHASOR + 100), 1},
                     [OP_RESTART] = {SETTLING, 0},
                     [OP_MEAN_RADIATION] = {SETTLING + ENERGY + 19, 2},
                     [OP_QUANTUM_RADIATION] = {600, 2}, /* For a few photons. */
                     [OP_WIRE] = {CANONICAL + 15, 0},
                     [OP_ELECTRON_LENS] = {CANONICAL + 14, 1},
                     [OP_SEPARATOR] = {CANONICAL + 55, 0},
                     [OP_NONLINEAR_LENS] = {CANONICAL + 90, 0},
                     [OP_FOIL] = {CANONICAL + PHASOR + PTAU + 130, 0},
                     [OP_DECAY] = {CANONICAL + 30, 0},
                     [OP_SETTLE] = {CANONICAL + 7, 0},
                     [OP_POLYGON] = {2, 0},
                     [OP_USER_KICK] = {DRIFT + 9, 0},
                     [OP_USER_MAP] = {CANONICAL + ENERGY + 6, 0}};

/* It is an estimate, which counts every stage as a move. */
static int wiggler_cost(const union sxl_word *k) {
  const double each = k[WIGGLER_IS_PLANAR].number != 0.0 ? 27.0 : 4.0 * (PHASOR + 33.0);
  const double stages = k[WIGGLER_REPEATS].number * k[WIGGLER_STAGES].number;
  return (int)fmin(stages * (11.0 + each * k[WIGGLER_HARMONICS].number), 1e9);
}

static int radiating_body_cost(const union sxl_word *op) {
  const int kicks = 3 * (int)op[3 + AT_RADIATING_STEPS].number;
  const int field = 4 * (terms_of_body(op) - 1);
  const int ends = DRIFT + SETTLING + ENERGY + 16;
  if (op[3 + AT_RADIATING_CURVATURE].number != 0.0) {
    return ends + kicks * (RADIATING_KICK + field);
  }
  return ends + 38 + kicks * (WEAKLY_RADIATING_KICK + (is_upright_quadrupole(op) ? 0 : field));
}

int sxl_op_cost(const union sxl_word *op) {
  const int kind = op->op.kind;
  const bool skips_drift = kind == OP_MULTIPOLE && op[1].integer == 0;
  if (kind == OP_AT_RADIATING_BODY) {
    return radiating_body_cost(op);
  }
  if (kind == OP_WIGGLER || kind == OP_RADIATING_WIGGLER) {
    return wiggler_cost(op + (kind == OP_WIGGLER ? 2 : 3));
  }
  if (kind == OP_KICK_MAP) {
    const int each = op[2 + KICK_MAP_HAS_FIRST_ORDER].number != 0.0 ? 48 : 33;
    return DRIFT + (int)op[2 + KICK_MAP_SLICES].number * (DRIFT + each);
  }
  return costs[kind].fixed + costs[kind].each * op->op.count - (skips_drift ? DRIFT : 0);
}
