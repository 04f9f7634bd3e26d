/* The op stream: what the lattice compiler writes and the kernels read.
 *
 * An op is a head word and its operands. A run is a head word, at most SXL_RUN_WORDS in all, and
 * ops up to an END; it is the unit that a GPU stages in local memory. A step is one or more runs
 * that take a particle from its stored form to its stored form. Each element has a step of its own,
 * and each segment of many elements has a fused one.
 *
 * An op's first operands may be the emitter's (compiler/ops/emitter.h): a length, or the two of
 * SETTLE. If the lowering function adds more than one operand, an enum beside the op's map in
 * kernels/maps/ names them, and both the map and the lowering function use that enum.
 *
 * A superinstruction is a row of light ops that recurs, with the same kinds and counts. A GPU's
 * kernel has straight code for each. Running the ops one by one instead gives the same bits.
 *
 * A run is followed by its patches, if any of its operands follow the turn. A patch is two words:
 * the first says which word of the run takes which turn value, and the second is the factor on that
 * value. */
#ifndef SXL_KERNELS_INTERFACE_STREAM_H
#define SXL_KERNELS_INTERFACE_STREAM_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* X(kind, map). Counted ops are light ops with a loop, whose length is a constant in a
 * superinstruction. */
#define SXL_COUNTED_OPS(X) \
  X(THIN_BEND, op_thin_bend) \
  X(THIN_QUADRUPOLE, op_thin_quadrupole) \
  X(THIN_SEXTUPOLE, op_thin_sextupole) \
  X(THIN_OCTUPOLE, op_thin_octupole) \
  X(THIN_DECAPOLE, op_thin_decapole) \
  X(MULTIPOLE, op_multipole) \
  X(CURVED_MULTIPOLE, op_curved_multipole) \
  X(POLAR_DRIFTS, op_polar_drifts)

/* Light ops share one tight loop, and most begin with an expanded drift. */
#define SXL_LIGHT_OPS(X) \
  X(DRIFT, op_drift) \
  X(CURVED_KICK, op_curved_kick) \
  X(LINEAR_EDGE, op_linear_edge) \
  X(SHIFT, op_shift) \
  X(ROLL, op_roll) \
  X(RECTANGLE, op_rectangle) \
  X(ELLIPSE, op_ellipse) \
  X(CORNERS, op_corners) \
  X(GLOBAL_LIMIT, op_global_limit) \
  X(LIMIT_MARGIN, op_limit_margin) \
  X(EXACT_DRIFT, op_exact_drift)

/* Thick ops act on the ray as light ones do, but are long. */
#define SXL_THICK_OPS(X) \
  X(SECTOR, op_sector) \
  X(MATRIX, op_matrix) \
  X(SOLENOID, op_solenoid) \
  X(WIGGLER, op_wiggler) \
  X(THIN_SOLENOID, op_thin_solenoid) \
  X(DIPOLE_FRINGE, op_dipole_fringe) \
  X(MULTIPOLE_FRINGE, op_multipole_fringe) \
  X(SOFTENING, op_softening) \
  X(SLOPE_EDGE, op_slope_edge) \
  X(SLOPE_FRINGE, op_slope_fringe) \
  X(SOFT_FRINGE, op_soft_fringe) \
  X(POTENTIAL_KICK, op_potential_kick) \
  X(AT_BEND_EDGE, op_at_bend_edge) \
  X(AT_QUADRUPOLE_FRINGE, op_at_quadrupole_fringe) \
  X(AT_LINEAR_FRINGE, op_at_linear_fringe) \
  X(AT_DIPOLE_FRINGE, op_at_dipole_fringe) \
  X(AT_LINEAR, op_at_linear) \
  X(AT_SECOND_ORDER_BEND, op_at_second_order_bend)

/* Beam ops act on the ray too, but read the particle's energy, or its zeta. */
#define SXL_BEAM_OPS(X) \
  X(SPACE_CHARGE, op_space_charge) \
  X(KICK_MAP, op_kick_map) \
  X(BORIS_KICK, op_boris_kick) \
  X(RAMP_CURVATURE, op_ramp_curvature) \
  X(BEAM_BEAM, op_beam_beam)

/* Canonical ops act on the stored form. Their first two operands are those of SETTLE, and `count`
 * is the number of the others. */
#define SXL_CANONICAL_OPS(X) \
  X(RF, map_rf) \
  X(ENERGY_KICK, map_energy_kick) \
  X(REFERENCE, map_reference) \
  X(ADVANCE, map_advance) \
  X(EXCITER, map_exciter) \
  X(AC_DIPOLE, map_ac_dipole) \
  X(AT_CRAB, map_at_crab) \
  X(AT_SIGNAL, map_at_signal) \
  X(LONGITUDINAL_LIMIT, map_longitudinal_limit) \
  X(FIELD_MAP, map_field_map) \
  X(TAYLOR, map_taylor) \
  X(SLOPE_TAYLOR, map_slope_taylor) \
  X(SLOPES, map_slopes) \
  X(DISPERSION, map_dispersion) \
  X(BETATRON, map_betatron) \
  X(AT_DETUNING, map_at_detuning) \
  X(SYNCHROTRON, map_synchrotron) \
  X(SLIP, map_slip) \
  X(COLLISION, map_collision) \
  X(NOISE, map_noise) \
  X(WIRE, map_wire) \
  X(ELECTRON_LENS, map_electron_lens) \
  X(SEPARATOR, map_separator) \
  X(FOIL, map_foil) \
  X(DECAY, map_decay) \
  X(NONLINEAR_LENS, map_nonlinear_lens)

/* Batch ops are given the whole batch. */
#define SXL_BATCH_OPS(X) \
  X(SETTLE, op_settle) \
  X(RESTART, op_restart) \
  X(MEAN_RADIATION, op_mean_radiation) \
  X(QUANTUM_RADIATION, op_quantum_radiation) \
  X(AT_RADIATING_BODY, op_at_radiating_body) \
  X(RADIATING_WIGGLER, op_radiating_wiggler) \
  X(POLYGON, op_polygon) \
  X(USER_KICK, op_user_kick) \
  X(USER_MAP, op_user_map)

#define SXL_OP_KIND(kind, map) OP_##kind,
/* clang-format off */
enum sxl_op_kind {
  OP_END,
  SXL_COUNTED_OPS(SXL_OP_KIND)
  SXL_LIGHT_OPS(SXL_OP_KIND)
  SXL_THICK_OPS(SXL_OP_KIND)
  SXL_BEAM_OPS(SXL_OP_KIND)
  SXL_CANONICAL_OPS(SXL_OP_KIND)
  SXL_BATCH_OPS(SXL_OP_KIND)
  OP_KINDS
};
/* clang-format on */

enum { SXL_RUN_WORDS = 1024, SXL_PATCH_WORDS = 2 };

union sxl_word {
  double number;
  int64_t integer;
  struct {
    short kind, count;      /* What is counted depends on the kind. */
    short words;            /* To the next op; 0 for an END. */
    short superinstruction; /* The number of the one that starts here, or 0. */
  } op;
  struct {
    int32_t words; /* Without the patches. */
    short continues, patches;
  } run;
  struct {
    int32_t word, turn_value;
  } patch;
};

enum { SXL_NONE = -1 };

/* The steps that start at the entrance of one element. Offsets count words, and may be SXL_NONE. */
struct sxl_step {
  int32_t single;    /* The offset of the element's own step. */
  int32_t fused;     /* The offset of the fused step of the segment that starts here. */
  int32_t fused_end; /* The element after that segment; 0 if none starts here. */
  int32_t sampler;   /* The index of the sampler that records particles here. */
};

/* A failed test gives a particle the loss code element * SXL_CAUSES + cause, and the lowest code is
 * kept. A cause is the negative of the particle's state. */
enum {
  CAUSE_APERTURE = 0,
  CAUSE_GLOBAL_LIMIT = 1,
  CAUSE_LONGITUDINAL_LIMIT = 2,
  CAUSE_UNPHYSICAL = 3,

  CAUSE_DECAYED = 4,
  CAUSE_STRIPPED = 5,
  CAUSE_MASSLESS = 6,
  CAUSE_BACKWARD = 7,
  CAUSE_OUTSIDE_MAP = 11,
  CAUSE_EMITTING = 63, /* See kernels/state/secondaries.h. */
  SXL_CAUSES = 64
};

#endif
