/* With the covariance L L^T and the symplectic form S, the matrix L^T S L is antisymmetric. Each
 * emittance is a double singular value of it, and L takes the two singular vectors to the mode's
 * plane. Jacobi's one-sided method finds small emittances beside large ones to full precision. */
#include "tracking/records/beam_modes.h"

#include <math.h>

enum { N = SXL_PHASE_SPACE, MOST_SWEEPS = 60 };

/* A column of L^T S L V, and the same column of L V, for an orthogonal V. */
struct column {
  double image[N], direction[N];
};

/* Cholesky's factor, in the columns' directions. */
static bool factorize(const struct sxl_beam_covariance *covariance, struct column *columns) {
  for (int j = 0; j < N; ++j) {
    double *own = columns[j].direction;
    for (int i = j; i < N; ++i) {
      own[i] = covariance->at[i][j];
      for (int k = 0; k < j; ++k) {
        own[i] -= columns[k].direction[i] * columns[k].direction[j];
      }
    }
    const double mean = covariance->mean[j];
    if (!(own[j] > 1e-11 * covariance->at[j][j] + 1e-15 * mean * mean)) {
      return false;
    }
    const double pivot = sqrt(own[j]);
    for (int i = j; i < N; ++i) {
      own[i] /= pivot;
    }
  }
  return true;
}

static double dot(const double *a, const double *b) {
  double sum = 0.0;
  for (int i = 0; i < N; ++i) {
    sum += a[i] * b[i];
  }
  return sum;
}

static void rotate(double *a, double *b, double cosine, double sine) {
  for (int i = 0; i < N; ++i) {
    const double first = a[i];
    a[i] = cosine * first - sine * b[i];
    b[i] = sine * first + cosine * b[i];
  }
}

/* Makes two images orthogonal. Gives false if they already are. */
static bool separate(struct column *a, struct column *b) {
  const double aa = dot(a->image, a->image);
  const double bb = dot(b->image, b->image);
  const double ab = dot(a->image, b->image);
  if (!(fabs(ab) > 1e-15 * sqrt(aa) * sqrt(bb))) {
    return false;
  }
  const double cotangent = (bb - aa) / (2.0 * ab); /* Of twice the angle. */
  const double tangent =
      copysign(1.0, cotangent) / (fabs(cotangent) + sqrt(1.0 + cotangent * cotangent));
  const double cosine = 1.0 / sqrt(1.0 + tangent * tangent);
  rotate(a->image, b->image, cosine, cosine * tangent);
  rotate(a->direction, b->direction, cosine, cosine * tangent);
  return true;
}

/* Leaves the images orthogonal, and in the order of their lengths. */
static void decompose(struct column *columns) {
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < N; ++i) {
      const double *a = columns[i].direction;
      const double *b = columns[j].direction;
      for (int k = 0; k < N; k += 2) {
        columns[j].image[i] += a[k] * b[k + 1] - a[k + 1] * b[k];
      }
    }
  }
  bool changed = true;
  for (int sweep = 0; changed && sweep < MOST_SWEEPS; ++sweep) {
    changed = false;
    for (int i = 0; i < N; ++i) {
      for (int j = i + 1; j < N; ++j) {
        changed |= separate(&columns[i], &columns[j]);
      }
    }
  }
  for (int i = 0; i < N; ++i) {
    for (int j = i + 1; j < N; ++j) {
      if (dot(columns[j].image, columns[j].image) < dot(columns[i].image, columns[i].image)) {
        const struct column shorter = columns[j];
        columns[j] = columns[i];
        columns[i] = shorter;
      }
    }
  }
}

static double share_of_coordinate(const struct sxl_beam_mode *mode, int coordinate) {
  double trace = 0.0;
  for (int i = 0; i < N; ++i) {
    trace += mode->shape[i][i];
  }
  return mode->shape[coordinate][coordinate] / trace;
}

/* Moves to `place` the mode, of those up to it, in which a coordinate has the greatest share. */
static void assign(struct sxl_beam_mode *modes, int place, int coordinate) {
  for (int i = 0; i < place; ++i) {
    if (share_of_coordinate(&modes[i], coordinate) >
        share_of_coordinate(&modes[place], coordinate)) {
      const struct sxl_beam_mode other = modes[place];
      modes[place] = modes[i];
      modes[i] = other;
    }
  }
}

bool sxl_find_beam_modes(const struct sxl_beam_covariance *covariance,
                         struct sxl_beam_mode modes[SXL_BEAM_MODES]) {
  struct column columns[N] = {0};
  if (!factorize(covariance, columns)) {
    return false;
  }
  decompose(columns);
  const struct column *pair = columns;
  for (int mode = 0; mode < SXL_BEAM_MODES; ++mode, pair += 2) {
    const double *a = pair[0].direction;
    const double *b = pair[1].direction;
    const double emittance = modes[mode].emittance = sqrt(dot(pair->image, pair->image));
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) {
        modes[mode].shape[i][j] = (a[i] * a[j] + b[i] * b[j]) / emittance;
      }
    }
  }
  assign(modes, 2, FIELD_DELTA);
  assign(modes, 1, FIELD_Y);
  return true;
}
