/* The op stream: what the lattice compiler writes and the kernels read.
 *
 * An op is a head word and its operands. A run is a head word, at most SXL_RUN_WORDS in all, and
 * ops up to an END; it is the unit that a GPU stages in local memory. A step is one or more runs
 * that take a particle from its stored form to its stored form. Each element has a step of its
 * own, and each segment of many elements has a fused one. */
#ifndef SXL_KERNELS_STREAM_H
#define SXL_KERNELS_STREAM_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* X(kind, map). Light ops share one tight loop, and most begin with an expanded drift. */
#define SXL_LIGHT_OPS(X) \
  X(DRIFT, op_drift) \
  X(THIN_BEND, op_thin_bend) \
  X(THIN_QUADRUPOLE, op_thin_quadrupole) \
  X(THIN_SEXTUPOLE, op_thin_sextupole) \
  X(MULTIPOLE, op_multipole) \
  X(CURVED_MULTIPOLE, op_curved_multipole) \
  X(CURVED_GRADIENT, op_curved_gradient) \
  X(LINEAR_EDGE, op_linear_edge) \
  X(SHIFT, op_shift) \
  X(ROLL, op_roll) \
  X(RECTANGLE, op_rectangle) \
  X(ELLIPSE, op_ellipse) \
  X(CORNERS, op_corners) \
  X(GLOBAL_LIMIT, op_global_limit) \
  X(EXACT_DRIFT, op_exact_drift)

/* Heavy ops see the whole particle, in memory. */
#define SXL_HEAVY_OPS(X) \
  X(SETTLE, op_settle) \
  X(RF, op_rf) \
  X(POLYGON, op_polygon)

#define SXL_OP_KIND(kind, map) OP_##kind,
enum sxl_op_kind { OP_END, SXL_LIGHT_OPS(SXL_OP_KIND) SXL_HEAVY_OPS(SXL_OP_KIND) OP_KINDS };

enum { SXL_RUN_WORDS = 1024 };

union sxl_word {
  double number;
  int64_t integer;
  struct {
    int32_t kind, count; /* What is counted depends on the kind. */
  } op;
  struct {
    int32_t words, continues;
  } run;
};

enum { SXL_NONE = -1 };

/* The ways on from the entrance of one element. Offsets count words, and may be SXL_NONE. */
struct sxl_step {
  int32_t single;    /* The offset of the element's own step. */
  int32_t fused;     /* The offset of the fused step of the segment that starts here. */
  int32_t fused_end; /* The element after that segment; 0 if none starts here. */
  int32_t probe;     /* The probe that samples particles here. */
};

/* A failed test gives a particle the verdict element * SXL_CAUSES + cause, and the lowest stands.
 * A cause is the negative of the particle's state. */
enum {
  CAUSE_APERTURE = 0,
  CAUSE_GLOBAL_LIMIT = 1,
  CAUSE_LONGITUDINAL_LIMIT = 2,
  CAUSE_UNPHYSICAL = 3,
  SXL_CAUSES = 64
};

/* The operands of the RF op, which are followed by SXL_RF_TERM_WORDS for each multipole order. */
enum {
  RF_LENGTH = 1, /* The reference length since the last settling. */
  RF_WAVENUMBER, /* frequency / c */
  RF_HARMONIC,   /* harmonic number / circumference */
  RF_POSITION,   /* s and the circumference, for a phase in absolute time; otherwise 0. */
  RF_CIRCUMFERENCE,
  RF_VOLTAGE_SIN, /* The voltage times the sine and the cosine of its phase. */
  RF_VOLTAGE_COS,
  RF_TERMS,
  SXL_RF_TERM_WORDS = 5
};

/* The operands of the polygon op, which are followed by SXL_EDGE_WORDS for each edge. */
enum {
  POLYGON_VERDICT = 1, /* Infinite in all but the last op of a polygon that needs several. */
  POLYGON_IS_FIRST,
  POLYGON_SAFE_SQUARE, /* The squared radius of a circle about the origin that lies inside. */
  POLYGON_EDGES,
  SXL_EDGE_WORDS = 4
};

#endif
