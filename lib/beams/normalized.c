/* Particle sets to and from normalised coordinates. */
#include "base/arithmetic.h"
#include "base/options.h"
#include "optics/kinematics.h"
#include "optics/twiss.h"
#include "particles/particles.h"

enum { N = SXL_PHASE_SPACE };

#define COORDINATE_FIELDS (FIELD_BIT(SXL_COORDINATES) - 1)

/* References that differ by less than this count as equal. */
#define REFERENCE_TOLERANCE 1e-9

struct optics {
  struct sxl_twiss twiss; /* Its orbit has pzeta in place of delta. */
  const double *emittances;
};

/* The conversion at one place: coordinates = orbit + matrix normalised. */
struct conversion {
  int64_t row;
  struct sxl_matrix matrix, inverse;
};

static bool agrees(double value, double reference) {
  return fabs(value - reference) <= REFERENCE_TOLERANCE * fabs(reference);
}

static int32_t check_request(sxl_particles *particles, const struct optics *optics, int64_t count) {
  static const char *const names[SXL_PLANES] = {"nemitt_x", "nemitt_y", "nemitt_zeta"};
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    SXL_TRY(sxl_check_range(names[plane], optics->emittances[plane], DBL_MIN, 1e60, false));
  }
  SXL_CHECK(count == particles->count, SXL_ERROR_ARGUMENT,
            "the normalised coordinates are for %" PRId64 " particles, but the set has %" PRId64,
            count, particles->count);
  SXL_CHECK(agrees(particles->mass0, optics->twiss.reference.mass0) &&
                agrees(particles->q0, optics->twiss.reference.q0),
            SXL_ERROR_ARGUMENT,
            "the particles have mass0 %.15g and q0 %.15g, but the optics are for %.15g and %.15g",
            particles->mass0, particles->q0, optics->twiss.reference.mass0,
            optics->twiss.reference.q0);
  SXL_TRY(sxl_particles_fetch(particles, COORDINATE_FIELDS | POSITION_FIELDS, NULL));
  const int64_t *places = sxl_integers(particles, FIELD_AT_ELEMENT);
  for (int64_t i = 0; i < count; ++i) {
    SXL_CHECK(sxl_row_of_place(&optics->twiss, places[i]) != SXL_NONE, SXL_ERROR_ARGUMENT,
              "particle %" PRId64 ": at_element is %" PRId64 ", but the %s has %" PRId64
              " elements%s",
              i, places[i], optics->twiss.places != NULL ? "range" : "line", optics->twiss.rows - 1,
              optics->twiss.places != NULL ? ", and that is none of them" : "");
  }
  return SXL_OK;
}

static void move_conversion(struct conversion *conversion, const struct optics *optics,
                            int64_t place) {
  const int64_t row = sxl_row_of_place(&optics->twiss, place);
  if (conversion->row == row) {
    return;
  }
  conversion->row = row;
  conversion->matrix = sxl_normalizer_at(&optics->twiss, row);
  const double beta_gamma = optics->twiss.orbit[FIELD_P0C][row] / optics->twiss.reference.mass0;
  for (int j = 0; j < N; ++j) {
    const double size = sqrt(optics->emittances[j / 2] / beta_gamma);
    for (int i = 0; i < N; ++i) {
      conversion->matrix.at[i][j] *= size;
    }
  }
  conversion->inverse = sxl_inverse(conversion->matrix);
}

static bool is_alive(const sxl_particles *particles, int64_t index) {
  return sxl_integers(particles, FIELD_STATE)[index] > 0;
}

static struct sxl_vector offset_of(const sxl_particles *particles, int64_t index,
                                   const struct optics *optics, int64_t row) {
  const struct particle particle =
      sxl_kinematics(sxl_reals(particles, FIELD_DELTA)[index],
                     sxl_reals(particles, FIELD_P0C)[index], optics->twiss.kinematic_mass);
  struct sxl_vector offset;
  for (int field = 0; field < N; ++field) {
    const double value = field == FIELD_DELTA ? ptau_of(&particle) / particle.beta0
                                              : sxl_reals(particles, field)[index];
    offset.at[field] = value - optics->twiss.orbit[field][row];
  }
  return offset;
}

static int32_t normalize(sxl_particles *particles, const struct optics *optics, double *values) {
  const int64_t count = particles->count;
  const int64_t *places = sxl_integers(particles, FIELD_AT_ELEMENT);
  const double *p0c = sxl_reals(particles, FIELD_P0C);
  for (int64_t i = 0; i < count; ++i) {
    const double local_p0c =
        optics->twiss.orbit[FIELD_P0C][sxl_row_of_place(&optics->twiss, places[i])];
    SXL_CHECK(!is_alive(particles, i) || agrees(p0c[i], local_p0c), SXL_ERROR_ARGUMENT,
              "particle %" PRId64 ": p0c is %.15g, but the optics are for %.15g", i, p0c[i],
              local_p0c);
  }
  struct conversion conversion = {.row = SXL_NONE};
  for (int64_t i = 0; i < count; ++i) {
    move_conversion(&conversion, optics, places[i]);
    const struct sxl_vector normalized =
        sxl_apply(&conversion.inverse, offset_of(particles, i, optics, conversion.row));
    for (int field = 0; field < N; ++field) {
      values[field * count + i] = is_alive(particles, i) ? normalized.at[field] : NAN;
    }
  }
  return SXL_OK;
}

/* `values` points at the particle's first coordinate. */
static struct sxl_vector point_of(const double *values, int64_t stride,
                                  const struct conversion *conversion,
                                  const struct optics *optics) {
  struct sxl_vector point;
  for (int field = 0; field < N; ++field) {
    point.at[field] = values[field * stride];
  }
  point = sxl_apply(&conversion->matrix, point);
  for (int field = 0; field < N; ++field) {
    point.at[field] += optics->twiss.orbit[field][conversion->row];
  }
  struct particle particle = sxl_kinematics(0.0, optics->twiss.orbit[FIELD_P0C][conversion->row],
                                            optics->twiss.kinematic_mass);
  add_ptau(&particle, particle.beta0 * point.at[FIELD_DELTA]);
  point.at[FIELD_DELTA] = particle.now[FIELD_DELTA];
  return point;
}

/* Without `store` this only checks, so that a failure can leave every particle as it was. */
static int32_t place_particles(sxl_particles *particles, const struct optics *optics,
                               const double *values, bool store) {
  struct conversion conversion = {.row = SXL_NONE};
  for (int64_t i = 0; i < particles->count; ++i) {
    if (!is_alive(particles, i)) {
      continue;
    }
    move_conversion(&conversion, optics, sxl_integers(particles, FIELD_AT_ELEMENT)[i]);
    const struct sxl_vector point = point_of(values + i, particles->count, &conversion, optics);
    SXL_CHECK(sxl_vector_is_finite(point), SXL_ERROR_ARGUMENT,
              "particle %" PRId64 ": its normalised coordinates are not finite, or ask for less "
              "than the energy at rest",
              i);
    for (int field = 0; store && field < SXL_COORDINATES; ++field) {
      sxl_reals(particles, field)[i] =
          field < N ? point.at[field] : optics->twiss.orbit[field][conversion.row];
    }
  }
  return SXL_OK;
}

static int32_t denormalize(sxl_particles *particles, const struct optics *optics,
                           const double *values) {
  SXL_TRY(place_particles(particles, optics, values, false));
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    sxl_mirror_wrote(&particles->fields[field], NULL);
  }
  return place_particles(particles, optics, values, true);
}

/* Sets the particles from the normalised coordinates `given`, or writes theirs to `wanted`. */
static int32_t convert(sxl_particles *particles, const sxl_table *twiss, const double *emittances,
                       int64_t count, const double *given, double *wanted) {
  struct optics optics = {.emittances = emittances};
  SXL_TRY(sxl_read_twiss(twiss, &optics.twiss));
  optics.twiss.orbit[FIELD_DELTA] = optics.twiss.pzeta;
  SXL_TRY(sxl_particles_claim(particles));
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = check_request(particles, &optics, count);
  if (status == SXL_OK) {
    status = given != NULL ? denormalize(particles, &optics, given)
                           : normalize(particles, &optics, wanted);
  }
  sxl_arithmetic_leave(&callers);
  return sxl_particles_unclaim(particles, status);
}

SXL_EXPORT int32_t sxl_particles_normalize(sxl_particles *particles, const sxl_table *twiss,
                                           const double *emittances, int64_t count,
                                           double *values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(emittances);
  SXL_CHECK_POINTER(values);
  return convert(particles, twiss, emittances, count, NULL, values);
}

SXL_EXPORT int32_t sxl_particles_denormalize(sxl_particles *particles, const sxl_table *twiss,
                                             const double *emittances, int64_t count,
                                             const double *values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(emittances);
  SXL_CHECK_POINTER(values);
  return convert(particles, twiss, emittances, count, values, NULL);
}
