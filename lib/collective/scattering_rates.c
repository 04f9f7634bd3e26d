/* At one point of the bunch, the momenta in the rest frame have a Gaussian distribution, whose
 * inverse covariance L is a sum of one term L_k for each mode. With the eigenvalues 1 / u_i of L,
 *
 *   g_i = (2/3) u_i sqrt(u_1 u_2 u_3) R_D(u_j, u_l, u_i)
 *
 * are those of a tensor G. Collisions change the covariance in proportion to tr G - 3 G, of which
 * tr G - G is diffusion and 2 G friction. A mode's share of each is the trace with its L_k. */
#include "collective/scattering_rates.h"

#include "kernels/math/constants.h"
#include "kernels/math/maths.h"

enum { AXES = 3, ROWS = FIELD_ZETA + 1, MOST_SWEEPS = 30, MOST_DUPLICATIONS = 64 };

#define PI (2.0 * HALF_PI)

/* The squared cosine between two columns that count as orthogonal. */
#define ORTHOGONAL 1e-20

/* Carlson's series is good to 1e-9 once its arguments agree to this fraction. */
#define SERIES_SPREAD 0.01

/* L is A^T A, and the rows 2k and 2k + 1 of A make L_k. */
struct factor {
  double columns[AXES][ROWS];
};

static double dot(const double *a, const double *b) {
  double sum = 0.0;
  for (int row = 0; row < ROWS; ++row) {
    sum += a[row] * b[row];
  }
  return sum;
}

/* Gives whether the two columns had to be rotated. */
static bool make_orthogonal(double *a, double *b) {
  const double aa = dot(a, a);
  const double bb = dot(b, b);
  const double ab = dot(a, b);
  if (!(ab * ab > ORTHOGONAL * aa * bb)) {
    return false;
  }
  const double cotangent = (bb - aa) / (2.0 * ab);
  const double tangent =
      copysign(1.0, cotangent) / (fabs(cotangent) + sqrt(1.0 + cotangent * cotangent));
  const double cosine = 1.0 / sqrt(1.0 + tangent * tangent);
  for (int row = 0; row < ROWS; ++row) {
    const double first = a[row];
    a[row] = cosine * (first - tangent * b[row]);
    b[row] = cosine * (b[row] + tangent * first);
  }
  return true;
}

/* Turns the axes to those of L, by one-sided Jacobi rotations. These keep the digits of its small
 * eigenvalues, which at high energy lie many orders below the largest. */
static void diagonalize(struct factor *factor) {
  bool has_rotated = true;
  for (int sweep = 0; has_rotated && sweep < MOST_SWEEPS; ++sweep) {
    has_rotated = false;
    for (int axis = 0; axis < AXES; ++axis) {
      has_rotated |= make_orthogonal(factor->columns[axis], factor->columns[(axis + 1) % AXES]);
    }
  }
}

static bool are_close(const double *u) {
  return !(fabs(u[0] - u[1]) + fabs(u[1] - u[2]) > SERIES_SPREAD * u[1]);
}

/* R_D with each argument in turn as the last, after Carlson (Numer. Algorithms 10 (1995) 13). The
 * three share their duplications. */
static void carlson_integrals(const double *arguments, double *integrals) {
  double u[AXES] = {arguments[0], arguments[1], arguments[2]};
  double sums[AXES] = {0.0};
  double scale = 1.0;
  for (int n = 0; n < MOST_DUPLICATIONS && !are_close(u); ++n) {
    const double roots[AXES] = {sqrt(u[0]), sqrt(u[1]), sqrt(u[2])};
    const double shift = roots[0] * (roots[1] + roots[2]) + roots[1] * roots[2];
    for (int i = 0; i < AXES; ++i) {
      sums[i] += scale / (roots[i] * (u[i] + shift));
      u[i] = 0.25 * (u[i] + shift);
    }
    scale *= 0.25;
  }
  for (int i = 0; i < AXES; ++i) {
    const double mean = 0.2 * (u[0] + u[1] + u[2] + 2.0 * u[i]);
    const double xy = (1.0 - u[(i + 1) % AXES] / mean) * (1.0 - u[(i + 2) % AXES] / mean);
    const double z = 1.0 - u[i] / mean;
    const double series =
        1.0 - 3.0 / 14.0 * (xy - 6.0 * z * z) + (3.0 * xy - 8.0 * z * z) * z / 6.0;
    integrals[i] = 3.0 * sums[i] + scale * series / (mean * sqrt(mean));
  }
}

static void add_sample(const struct sxl_ring_sample *sample, double gamma,
                       const double *inverse_sizes, struct sxl_scattering_means *sums) {
  struct factor factor = {{{0}}};
  for (int row = 0; row < FIELD_ZETA; ++row) {
    for (int axis = 0; axis < AXES; ++axis) {
      factor.columns[axis][row] = sample->response[row][axis] * inverse_sizes[row / 2] *
                                  (axis == SCATTERING_DELTA ? gamma : 1.0);
    }
    const double own = sample->response[row][row / 2];
    sums->beta[row / 2] += sample->length * own * own;
  }
  factor.columns[SCATTERING_DELTA][FIELD_ZETA] = gamma * inverse_sizes[SCATTERING_DELTA];
  diagonalize(&factor);

  double u[AXES];
  double g[AXES];
  for (int axis = 0; axis < AXES; ++axis) {
    u[axis] = 1.0 / dot(factor.columns[axis], factor.columns[axis]);
  }
  carlson_integrals(u, g);
  const double weight = sample->length * 2.0 / 3.0 * sqrt(u[0] * u[1] * u[2]);
  for (int axis = 0; axis < AXES; ++axis) {
    g[axis] *= weight * u[axis];
  }
  for (int axis = 0; axis < AXES; ++axis) {
    for (int row = 0; row < ROWS; ++row) {
      const double share = factor.columns[axis][row] * factor.columns[axis][row];
      sums->diffusion[row / 2] += share * (g[(axis + 1) % AXES] + g[(axis + 2) % AXES]);
      sums->friction[row / 2] += share * 2.0 * g[axis];
    }
  }
}

struct sxl_scattering_means sxl_integrate_scattering(const struct sxl_ring_sample *samples,
                                                     int64_t count, double gamma,
                                                     const double variances[SCATTERING_MODES]) {
  double inverse_sizes[SCATTERING_MODES];
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    inverse_sizes[mode] = sqrt(variances[0] / variances[mode]);
  }
  struct sxl_scattering_means means = {0};
  double length = 0.0;
  for (const struct sxl_ring_sample *sample = samples; sample < samples + count; ++sample) {
    add_sample(sample, gamma, inverse_sizes, &means);
    length += sample->length;
    means.dispersion[0] += sample->length * sample->dispersion[0];
    means.dispersion[1] += sample->length * sample->dispersion[1];
  }
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    means.diffusion[mode] /= length;
    means.friction[mode] /= length;
  }
  for (int plane = 0; plane < 2; ++plane) {
    means.beta[plane] /= length;
    means.dispersion[plane] /= length;
  }
  return means;
}

double sxl_bunch_density(double population, double sigma_zeta) {
  return population / (2.0 * sqrt(PI) * sigma_zeta);
}

/* The convention of MAD-X and Xfields. The impact parameters reach from the classical or the
 * quantum limit at the horizontal temperature, up to the Debye length or the beam's width. */
static double coulomb_log_of(const struct sxl_scattering_beam *beam,
                             const struct sxl_scattering_means *means) {
  double sizes[2];
  for (int plane = 0; plane < 2; ++plane) {
    const double dispersion = means->dispersion[plane];
    sizes[plane] = sqrt(beam->variances[plane] * means->beta[plane] +
                        beam->variances[SCATTERING_DELTA] * dispersion * dispersion);
  }
  const double temperature =
      beam->p0c * beam->p0c / beam->mass0 * beam->variances[0] / means->beta[0];
  const double classical = COULOMB_CONSTANT * beam->q0 * beam->q0 / temperature;
  const double quantum = 0.5 * HBAR_C / sqrt(temperature * beam->mass0);
  const double debye = sqrt(sizes[0] * sizes[1] / (beam->line_density * classical));
  return sxl_log(fmin(debye, sizes[0]) / fmax(classical, quantum));
}

int32_t sxl_find_scattering_rates(const struct sxl_scattering_beam *beam,
                                  const struct sxl_scattering_means *means, double coulomb_log,
                                  struct sxl_scattering_rates *rates) {
  rates->coulomb_log = coulomb_log != 0.0 ? coulomb_log : coulomb_log_of(beam, means);
  SXL_CHECK(coulomb_log != 0.0 || !(rates->coulomb_log < 1.0), SXL_ERROR_NO_SOLUTION,
            "the Coulomb logarithm is %.3g, so the beam is too cold and dense for the theory of "
            "intrabeam scattering",
            rates->coulomb_log);
  const double radius = COULOMB_CONSTANT * beam->q0 * beam->q0 / beam->mass0;
  const double momentum = beam->p0c / beam->mass0;
  const double volume = momentum * momentum * momentum * beam->variances[0] * beam->variances[1] *
                        sqrt(beam->variances[SCATTERING_DELTA]);
  const double scale = radius * radius * SPEED_OF_LIGHT * rates->coulomb_log * beam->line_density /
                       (4.0 * sqrt(PI) * beam->gamma * volume);
  for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
    rates->diffusion[mode] = scale * means->diffusion[mode];
    rates->friction[mode] = scale * means->friction[mode];
    SXL_CHECK(isfinite(rates->diffusion[mode] + rates->friction[mode]), SXL_ERROR_NO_SOLUTION,
              "intrabeam scattering has no finite rate for the emittances %g and %g, and a "
              "sigma_delta of %g",
              beam->variances[0], beam->variances[1], sqrt(beam->variances[SCATTERING_DELTA]));
  }
  return SXL_OK;
}
