/* In the symplectic M + M^-1 each mode has a double, real eigenvalue, so that two planes separate
 * in closed form (Edwards and Teng, IEEE Trans. Nucl. Sci. 20 (1973) 885), and three by a few
 * sweeps over the pairs. That sum cannot tell a tune from its negative, and does not show damping,
 * so Newton steps on M itself finish the work. Tunes come from the sine of each separated block,
 * which stays accurate near 0 and 0.5, where the trace does not. */
#include "optics/normal_form.h"

#include <math.h>

/* Both iterations converge quadratically. */
enum { SWEEPS = 8 };

/* The coupling that may remain between two modes, in normalised coordinates. */
#define MOST_COUPLING 1e-6

struct basis {
  struct sxl_matrix vectors;
  struct sxl_matrix turn; /* The one-turn matrix in this basis. */
  int planes;
};

static void change_basis(struct basis *basis, const struct sxl_matrix *change) {
  const struct sxl_matrix inverse = sxl_inverse(*change);
  const struct sxl_matrix half_changed = sxl_product(&basis->turn, change);
  basis->turn = sxl_product(&inverse, &half_changed);
  basis->vectors = sxl_product(&basis->vectors, change);
}

/* Two planes of M + M^-1, whose eigenvalues differ by the root of the discriminant. */
struct pair {
  struct sxl_block coupling;
  double gap, discriminant;
};

static struct pair pair_of(const struct sxl_matrix *turn, int first, int second) {
  const struct sxl_block one = sxl_get_block(turn, first, first);
  const struct sxl_block other = sxl_get_block(turn, second, second);
  struct pair pair;
  pair.coupling = sxl_block_sum(sxl_get_block(turn, first, second),
                                sxl_adjugate(sxl_get_block(turn, second, first)));
  pair.gap = (one.a + one.d) - (other.a + other.d);
  pair.discriminant = pair.gap * pair.gap + 4.0 * sxl_determinant(pair.coupling);
  return pair;
}

/* Two symplectic rotations decouple the planes. This takes the one nearer to the identity. */
static void rotate_apart(struct basis *basis, int first, int second) {
  const struct pair pair = pair_of(&basis->turn, first, second);
  if (!(pair.discriminant > SXL_MODE_RESOLUTION * SXL_MODE_RESOLUTION)) {
    return;
  }
  const double split = pair.gap < 0.0 ? -sqrt(pair.discriminant) : sqrt(pair.discriminant);
  const double own = sqrt(0.5 + 0.5 * pair.gap / split);
  const struct sxl_block shared = sxl_block_scaled(pair.coupling, 1.0 / (own * split));
  struct sxl_matrix rotation = sxl_identity();
  sxl_set_block(&rotation, first, first, (struct sxl_block){own, 0.0, 0.0, own});
  sxl_set_block(&rotation, second, second, (struct sxl_block){own, 0.0, 0.0, own});
  sxl_set_block(&rotation, first, second, sxl_block_scaled(shared, -1.0));
  sxl_set_block(&rotation, second, first, sxl_adjugate(shared));
  change_basis(basis, &rotation);
}

static int32_t separate_planes(struct basis *basis) {
  for (int sweep = 0; sweep < SWEEPS; ++sweep) {
    for (int second = 1; second < basis->planes; ++second) {
      for (int first = 0; first < second; ++first) {
        rotate_apart(basis, first, second);
      }
    }
  }
  for (int second = 1; second < basis->planes; ++second) {
    for (int first = 0; first < second; ++first) {
      SXL_CHECK(!(pair_of(&basis->turn, first, second).discriminant <
                  -SXL_MODE_RESOLUTION * SXL_MODE_RESOLUTION),
                SXL_ERROR_NO_SOLUTION,
                "the ring is unstable in the %s and %s planes, which are coupled on a resonance",
                sxl_plane_name(first), sxl_plane_name(second));
    }
  }
  return SXL_OK;
}

static double sine_squared(struct sxl_block block) {
  const double tilt = 0.5 * (block.a - block.d);
  return -(block.b * block.c) - tilt * tilt;
}

/* The larger modulus of the block's eigenvalues. */
static double growth_of(struct sxl_block block) {
  const double square = sine_squared(block);
  return square < 0.0 ? 0.5 * fabs(block.a + block.d) + sqrt(-square)
                      : sqrt(sxl_determinant(block));
}

static int32_t check_stability(const struct basis *basis, double most_growth) {
  int32_t status = SXL_OK;
  for (int plane = basis->planes - 1; plane >= 0; --plane) {
    const struct sxl_block block = sxl_get_block(&basis->turn, plane, plane);
    const double growth = growth_of(block);
    if (sine_squared(block) > SXL_MODE_RESOLUTION * SXL_MODE_RESOLUTION &&
        growth <= 1.0 + most_growth) {
      continue;
    }
    if (status == SXL_OK) {
      status = SXL_FAIL(SXL_ERROR_NO_SOLUTION, "%s", "");
    } else {
      sxl_error_prefix(", and ");
    }
    if (fabs(growth - 1.0) <= 2.0 * SXL_MODE_RESOLUTION) {
      sxl_error_prefix("in the %s plane, whose tune is %s", sxl_plane_name(plane),
                       block.a + block.d > 0.0 ? "an integer" : "a half-integer");
    } else {
      sxl_error_prefix("in the %s plane, where amplitudes grow by a factor of %.9g each turn",
                       sxl_plane_name(plane), growth);
    }
  }
  if (status != SXL_OK) {
    sxl_error_prefix("the ring is unstable ");
  }
  return status;
}

/* Courant and Snyder's transformation, which makes a rotation of each diagonal block. */
static int32_t normalize_planes(struct basis *basis) {
  /* Until the modes are decoupled, one block may grow at the cost of another. */
  SXL_TRY(check_stability(basis, INFINITY));
  struct sxl_matrix change = sxl_identity();
  for (int plane = 0; plane < basis->planes; ++plane) {
    const struct sxl_block block = sxl_get_block(&basis->turn, plane, plane);
    const double sine = block.b < 0.0 ? -sqrt(sine_squared(block)) : sqrt(sine_squared(block));
    const double size = sqrt(block.b / sine);
    const double alpha = 0.5 * (block.a - block.d) / sine;
    sxl_set_block(&change, plane, plane, (struct sxl_block){size, 0.0, -alpha / size, 1.0 / size});
  }
  change_basis(basis, &change);
  return SXL_OK;
}

/* Solves `to` X - X `from` = -`coupling` for X, where `to` and `from` are rotations. A block is the
 * sum of a rotation, which the difference of the tunes acts on, and a reflection, which their sum
 * acts on. A part on resonance is left alone. */
static struct sxl_block cancel(struct sxl_block coupling, struct sxl_block to,
                               struct sxl_block from) {
  const struct sxl_block mirrored = {coupling.d, -coupling.c, -coupling.b, coupling.a};
  struct sxl_block solution = {0};
  for (int sign = -1; sign <= 1; sign += 2) {
    const struct sxl_block part =
        sxl_block_scaled(sxl_block_sum(coupling, sxl_block_scaled(mirrored, sign)), 0.5);
    const double re = to.a - from.a;
    const double im = to.b - sign * from.b;
    const double distance = re * re + im * im;
    if (distance > SXL_MODE_RESOLUTION * SXL_MODE_RESOLUTION &&
        distance > fabs(sxl_determinant(part))) {
      const struct sxl_block divided = sxl_block_product((struct sxl_block){re, -im, im, re}, part);
      solution = sxl_block_sum(solution, sxl_block_scaled(divided, -1.0 / distance));
    }
  }
  return solution;
}

/* One Newton step X, taken as (1 + X / 2) (1 - X / 2)^-1, which is symplectic if the matrix is. */
static void newton_step(struct basis *basis) {
  struct sxl_matrix forward = sxl_identity();
  struct sxl_matrix backward = sxl_identity();
  for (int to = 0; to < basis->planes; ++to) {
    for (int from = 0; from < basis->planes; ++from) {
      if (to != from) {
        const struct sxl_block step =
            cancel(sxl_get_block(&basis->turn, to, from), sxl_get_block(&basis->turn, to, to),
                   sxl_get_block(&basis->turn, from, from));
        sxl_set_block(&forward, to, from, sxl_block_scaled(step, 0.5));
        sxl_set_block(&backward, to, from, sxl_block_scaled(step, -0.5));
      }
    }
  }
  const struct sxl_matrix inverse = sxl_inverse(backward);
  const struct sxl_matrix change = sxl_product(&forward, &inverse);
  change_basis(basis, &change);
}

static int32_t check_separation(const struct basis *basis) {
  for (int i = 0; i < 2 * basis->planes; ++i) {
    for (int j = 0; j < 2 * basis->planes; ++j) {
      SXL_CHECK(i / 2 == j / 2 || fabs(basis->turn.at[i][j]) <= MOST_COUPLING,
                SXL_ERROR_NO_SOLUTION,
                "the %s and %s planes are coupled on a resonance, and have no separate modes",
                sxl_plane_name(i / 2), sxl_plane_name(j / 2));
    }
  }
  return SXL_OK;
}

int32_t sxl_normal_form(const struct sxl_matrix *turn, int planes, double most_growth,
                        struct sxl_matrix *normalizer) {
  struct basis basis = {sxl_identity(), sxl_identity(), planes};
  for (int i = 0; i < 2 * planes; ++i) {
    for (int j = 0; j < 2 * planes; ++j) {
      basis.turn.at[i][j] = turn->at[i][j];
    }
  }
  SXL_TRY(separate_planes(&basis));
  SXL_TRY(normalize_planes(&basis));
  for (int sweep = 0; sweep < SWEEPS; ++sweep) {
    newton_step(&basis);
    SXL_TRY(normalize_planes(&basis));
  }
  SXL_TRY(check_separation(&basis));
  SXL_TRY(check_stability(&basis, most_growth));
  *normalizer = basis.vectors;
  return SXL_OK;
}

struct sxl_matrix sxl_change_of_modes(const struct sxl_matrix *turn, const struct sxl_matrix *slope,
                                      const struct sxl_matrix *normalizer, int planes) {
  /* cancel() leaves a large coupling alone, but a derivative stands for a small one. */
  const double small = 0x1p-100;
  struct basis basis = {sxl_identity(), *slope, planes};
  change_basis(&basis, normalizer);
  struct sxl_block rotations[SXL_PLANES];
  for (int mode = 0; mode < planes; ++mode) {
    rotations[mode] = sxl_block_of_mode(turn, normalizer, mode);
  }
  struct sxl_matrix change = {0};
  for (int to = 0; to < planes; ++to) {
    for (int from = 0; from < planes; ++from) {
      const struct sxl_block coupling =
          sxl_block_scaled(sxl_get_block(&basis.turn, to, from), small);
      sxl_set_block(
          &change, to, from,
          sxl_block_scaled(cancel(coupling, rotations[to], rotations[from]), 1.0 / small));
    }
  }
  return sxl_product(normalizer, &change);
}

struct sxl_block sxl_block_of_mode(const struct sxl_matrix *matrix,
                                   const struct sxl_matrix *normalizer, int mode) {
  const struct sxl_matrix inverse = sxl_inverse(*normalizer);
  const struct sxl_matrix half_changed = sxl_product(matrix, normalizer);
  const struct sxl_matrix changed = sxl_product(&inverse, &half_changed);
  return sxl_get_block(&changed, mode, mode);
}
