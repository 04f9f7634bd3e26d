/* Evaluates a Taylor map on points and on particles. */
#include "base/memory.h"
#include "particles/particles.h"
#include "taylor/expansion/energy.h"
#include "taylor/maps/map.h"

#include <math.h>

enum { N = SXL_PHASE_SPACE };

/* A map at given values of its knobs. It starts zeroed, and the owner frees `memory`. */
struct polynomial {
  const sxl_taylor_map *map;
  double *memory;
  double *coefficients; /* N for each monomial. */
  double *powers;       /* Room for the value of each monomial. */
};

static void evaluate_monomials(const struct sxl_monomials *monomials, const double *variables,
                               double *powers) {
  powers[0] = 1.0;
  for (int32_t i = 1; i < monomials->count; ++i) {
    powers[i] = powers[monomials->lower[i]] * variables[monomials->factor[i]];
  }
}

static int32_t fix_knobs(const sxl_taylor_map *map, int64_t knob_count, const double *knob_values,
                         struct polynomial *polynomial) {
  const struct sxl_algebra *algebra = &map->algebra;
  const int64_t count = algebra->coordinates.count;
  SXL_CHECK(knob_count == 0 || (knob_count == algebra->knobs.variables && knob_values != NULL),
            SXL_ERROR_ARGUMENT, "the map needs the values of all its %d knobs, or of none",
            algebra->knobs.variables);
  double offsets[SXL_MOST_MAP_KNOBS] = {0.0};
  for (int64_t knob = 0; knob < knob_count; ++knob) {
    offsets[knob] = knob_values[knob] - map->knob_values[knob];
    SXL_CHECK(isfinite(offsets[knob]), SXL_ERROR_ARGUMENT, "the knob '%.200s' is not finite",
              map->knobs[knob]);
  }
  SXL_NEW(polynomial->memory, (N + 1) * count + algebra->knobs.count);
  polynomial->map = map;
  polynomial->coefficients = polynomial->memory;
  polynomial->powers = polynomial->memory + N * count;
  double *knob_powers = polynomial->powers + count;
  evaluate_monomials(&algebra->knobs, offsets, knob_powers);
  for (int32_t i = 0; i < count; ++i) {
    for (int field = 0; field < N; ++field) {
      double *sum = &polynomial->coefficients[(int64_t)i * N + field];
      for (int32_t k = algebra->knobs.count - 1; k >= 0; --k) {
        *sum += knob_powers[k] * sxl_series_term(algebra, &map->coordinates[field], i, k);
      }
    }
  }
  return SXL_OK;
}

/* The smallest terms are added first. */
static struct sxl_vector image_of(const struct polynomial *polynomial, struct sxl_vector point) {
  const struct sxl_monomials *monomials = &polynomial->map->algebra.coordinates;
  for (int field = 0; field < N; ++field) {
    point.at[field] -= polynomial->map->frame.origin.at[field];
  }
  evaluate_monomials(monomials, point.at, polynomial->powers);
  struct sxl_vector image = {{0.0}};
  for (int64_t i = monomials->count - 1; i >= 0; --i) {
    for (int field = 0; field < N; ++field) {
      image.at[field] += polynomial->coefficients[i * N + field] * polynomial->powers[i];
    }
  }
  return image;
}

SXL_EXPORT int32_t sxl_taylor_map_evaluate(const sxl_taylor_map *map, int64_t knob_count,
                                           const double *knob_values, int64_t count,
                                           const double *points, double *images) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK(count >= 0 && count <= SXL_MAX_PARTICLES, SXL_ERROR_ARGUMENT,
            "count is %" PRId64 ", but must be from 0 to %d", count, SXL_MAX_PARTICLES);
  SXL_CHECK_POINTER(points);
  SXL_CHECK_POINTER(images);
  for (int64_t i = 0; i < N * count; ++i) {
    SXL_CHECK(isfinite(points[i]), SXL_ERROR_ARGUMENT, "%s of point %" PRId64 " is not finite",
              sxl_map_coordinates[i / count], i % count);
  }
  const fenv_t callers = sxl_arithmetic_enter();
  struct polynomial polynomial = {0};
  const int32_t status = fix_knobs(map, knob_count, knob_values, &polynomial);
  for (int64_t i = 0; status == SXL_OK && i < count; ++i) {
    struct sxl_vector point;
    for (int field = 0; field < N; ++field) {
      point.at[field] = points[field * count + i];
    }
    point = image_of(&polynomial, point);
    for (int field = 0; field < N; ++field) {
      images[field * count + i] = point.at[field];
    }
  }
  free(polynomial.memory);
  sxl_arithmetic_leave(&callers);
  return status;
}

/* ---- Particles ------------------------------------------------------------------------------- */

static bool is_alive(const sxl_particles *particles, int64_t index) {
  return sxl_integers(particles, FIELD_STATE)[index] > 0;
}

static int32_t check_reference(const struct sxl_map_frame *frame, const sxl_particles *particles) {
  SXL_CHECK(sxl_is_same_value(particles->mass0, frame->mass0) && particles->q0 == frame->q0,
            SXL_ERROR_ARGUMENT,
            "the particles have mass0 = %.9g eV and q0 = %g, but the map has %.9g eV and %g",
            particles->mass0, particles->q0, frame->mass0, frame->q0);
  for (int64_t i = 0; i < particles->count; ++i) {
    if (!is_alive(particles, i)) {
      continue;
    }
    const double p0c = sxl_reals(particles, FIELD_P0C)[i];
    SXL_CHECK(sxl_is_same_value(p0c, frame->entrance_p0c), SXL_ERROR_ARGUMENT,
              "particle %" PRId64 " has p0c = %.12g eV, but the map starts at %.12g eV", i, p0c,
              frame->entrance_p0c);
    SXL_CHECK(sxl_particle_get(particles, FIELD_MASS_RATIO, i).number == 1.0 &&
                  sxl_particle_get(particles, FIELD_CHARGE_RATIO, i).number == 1.0,
              SXL_ERROR_ARGUMENT,
              "particle %" PRId64 " is not of the reference's species, for which the map holds", i);
  }
  return SXL_OK;
}

static void move(const struct polynomial *polynomial, const double beta0[2],
                 sxl_particles *particles, int64_t index) {
  struct sxl_vector point;
  for (int field = 0; field < N; ++field) {
    point.at[field] = sxl_reals(particles, field)[index];
  }
  point.at[FIELD_DELTA] = sxl_pzeta_of(point.at[FIELD_DELTA], beta0[0]);
  point = image_of(polynomial, point);
  point.at[FIELD_DELTA] = sxl_delta_of(point.at[FIELD_DELTA], beta0[1]);
  bool is_physical = point.at[FIELD_DELTA] > -1.0;
  for (int field = 0; field < N; ++field) {
    is_physical &= isfinite(point.at[field]) != 0;
  }
  if (!is_physical) {
    sxl_integers(particles, FIELD_STATE)[index] = SXL_STATE_UNPHYSICAL;
    return;
  }
  for (int field = 0; field < N; ++field) {
    sxl_reals(particles, field)[index] = point.at[field];
  }
  sxl_reals(particles, FIELD_P0C)[index] = polynomial->map->frame.exit_p0c;
}

static int32_t move_all(const struct polynomial *polynomial, sxl_particles *particles) {
  const struct sxl_map_frame *frame = &polynomial->map->frame;
  SXL_TRY(sxl_particles_check_free(particles, NULL));
  SXL_TRY(sxl_particles_fetch(particles, particles->present, NULL));
  SXL_TRY(sxl_particles_validate(particles));
  SXL_TRY(check_reference(frame, particles));
  const double beta0[] = {sxl_map_beta0(polynomial->map, frame->entrance_p0c),
                          sxl_map_beta0(polynomial->map, frame->exit_p0c)};
  for (int64_t i = 0; i < particles->count; ++i) {
    if (is_alive(particles, i)) {
      move(polynomial, beta0, particles, i);
    }
  }
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    sxl_particles_note_edit(particles, field, NULL);
  }
  sxl_particles_note_edit(particles, FIELD_STATE, NULL);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_taylor_map_track(const sxl_taylor_map *map, int64_t knob_count,
                                        const double *knob_values, sxl_particles *particles) {
  SXL_CHECK_HANDLE(map, sxl_taylor_map_class);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  const fenv_t callers = sxl_arithmetic_enter();
  struct polynomial polynomial = {0};
  int32_t status = fix_knobs(map, knob_count, knob_values, &polynomial);
  status = status == SXL_OK ? sxl_particles_claim(particles) : status;
  if (status == SXL_OK) {
    status = sxl_particles_unclaim(particles, move_all(&polynomial, particles));
  }
  free(polynomial.memory);
  sxl_arithmetic_leave(&callers);
  return status;
}
