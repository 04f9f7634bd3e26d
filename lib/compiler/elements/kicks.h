/* Thin magnetic kicks, each given the cheapest op that fits it. */
#ifndef SXL_COMPILER_ELEMENTS_KICKS_H
#define SXL_COMPILER_ELEMENTS_KICKS_H

#include "base/factorial.h"
#include "compiler/ops/emitter.h"
#include "lattice/element.h"

/* Integrated strengths. Only the first `terms` entries are set; start with none. */
struct sxl_strengths {
  int terms;
  double normal[SXL_MAX_TERMS], skew[SXL_MAX_TERMS];
};

void sxl_add_strength(struct sxl_strengths *strengths, int order, double normal, double skew);
void sxl_add_strengths(struct sxl_strengths *strengths, struct sxl_array normal,
                       struct sxl_array skew, double factor);

static inline double sxl_normal(const struct sxl_strengths *strengths, int order) {
  return order < strengths->terms ? strengths->normal[order] : 0.0;
}

/* Writes the coefficients as the kernels read them, and returns the number of operands. */
int sxl_write_polynomial(double *operands, const struct sxl_strengths *strengths, double weight);

/* What a curved frame adds to a kick. */
struct sxl_curving {
  double angle;         /* The angle by which the kick turns the reference. */
  double weak_focusing; /* k0l h */
  double gradient;      /* k1l h */
};

/* Emits the fraction `weight` of a kick. */
void sxl_emit_kick(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                   struct sxl_curving curving, double weight);

/* Emits a kick of one order. */
void sxl_emit_lone_kick(struct sxl_emitter *out, int order, double normal, double skew,
                        struct sxl_curving curving);

#endif
