/* Rotations and frames in three dimensions. */
#ifndef SXL_LATTICE_POSES_H
#define SXL_LATTICE_POSES_H

#include "kernels/math/maths.h"

/* Axes are x, y and s. */
struct rotation {
  double at[3][3];
};

/* A frame, seen from another: its axes as columns, and its origin. */
struct pose {
  struct rotation axes;
  double origin[3];
};

static inline struct rotation product(struct rotation a, struct rotation b) {
  struct rotation c = {0};
  for (int i = 0; i < 27; ++i) {
    c.at[i / 9][i / 3 % 3] += a.at[i / 9][i % 3] * b.at[i % 3][i / 3 % 3];
  }
  return c;
}

static inline struct rotation inverse(struct rotation a) {
  struct rotation t;
  for (int i = 0; i < 9; ++i) {
    t.at[i / 3][i % 3] = a.at[i % 3][i / 3];
  }
  return t;
}

/* Turns the axis `from` towards the axis `to`. */
static inline struct rotation turning_by(int from, int to, struct phasor phasor) {
  struct rotation r = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  r.at[from][from] = r.at[to][to] = phasor.cos;
  r.at[to][from] = phasor.sin;
  r.at[from][to] = -phasor.sin;
  return r;
}

static inline struct rotation turning(int from, int to, double angle) {
  return turning_by(from, to, sxl_phasor(angle));
}

/* The component of a vector along one of the axes. */
static inline double along(struct rotation axes, int axis, const double *vector) {
  return axes.at[0][axis] * vector[0] + axes.at[1][axis] * vector[1] + axes.at[2][axis] * vector[2];
}

#endif
