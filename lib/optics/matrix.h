/* Linear algebra in phase space, in a fixed order of operations so that every host agrees. */
#ifndef SXL_OPTICS_MATRIX_H
#define SXL_OPTICS_MATRIX_H

#include "kernels/interface/launch.h"

#include <stdbool.h>

enum sxl_plane { PLANE_X, PLANE_Y, PLANE_ZETA, SXL_PLANES };

struct sxl_vector {
  double at[SXL_PHASE_SPACE];
};

struct sxl_matrix {
  double at[SXL_PHASE_SPACE][SXL_PHASE_SPACE];
};

/* The 2 by 2 matrix [[a, b], [c, d]] that takes one plane to another. */
struct sxl_block {
  double a, b, c, d;
};

/* "horizontal", "vertical" or "longitudinal". */
const char *sxl_plane_name(int plane);

struct sxl_matrix sxl_identity(void);
struct sxl_matrix sxl_product(const struct sxl_matrix *left, const struct sxl_matrix *right);
struct sxl_vector sxl_apply(const struct sxl_matrix *matrix, struct sxl_vector vector);

/* The inverse of a singular matrix is not finite. */
struct sxl_matrix sxl_inverse(struct sxl_matrix matrix);

/* Solves (turn - 1) x = right in the first `planes` planes, and leaves x zero in the others. */
struct sxl_vector sxl_solve_periodic(const struct sxl_matrix *turn, int planes,
                                     struct sxl_vector right);

bool sxl_vector_is_finite(struct sxl_vector vector);

static inline struct sxl_block sxl_get_block(const struct sxl_matrix *matrix, int to, int from) {
  const int i = 2 * to;
  const int j = 2 * from;
  return (struct sxl_block){matrix->at[i][j], matrix->at[i][j + 1], matrix->at[i + 1][j],
                            matrix->at[i + 1][j + 1]};
}

static inline void sxl_set_block(struct sxl_matrix *matrix, int to, int from,
                                 struct sxl_block block) {
  const int i = 2 * to;
  const int j = 2 * from;
  matrix->at[i][j] = block.a;
  matrix->at[i][j + 1] = block.b;
  matrix->at[i + 1][j] = block.c;
  matrix->at[i + 1][j + 1] = block.d;
}

static inline struct sxl_block sxl_block_product(struct sxl_block left, struct sxl_block right) {
  return (struct sxl_block){
      left.a * right.a + left.b * right.c, left.a * right.b + left.b * right.d,
      left.c * right.a + left.d * right.c, left.c * right.b + left.d * right.d};
}

static inline struct sxl_block sxl_block_sum(struct sxl_block left, struct sxl_block right) {
  return (struct sxl_block){left.a + right.a, left.b + right.b, left.c + right.c, left.d + right.d};
}

static inline struct sxl_block sxl_block_scaled(struct sxl_block block, double factor) {
  return (struct sxl_block){factor * block.a, factor * block.b, factor * block.c, factor * block.d};
}

static inline struct sxl_block sxl_adjugate(struct sxl_block block) {
  return (struct sxl_block){block.d, -block.b, -block.c, block.a};
}

static inline double sxl_determinant(struct sxl_block block) {
  return block.a * block.d - block.b * block.c;
}

#endif
