/* While p0c rises at the rate a, the energy rises by a / c for each metre gone. So between two
 * states the distance is c dt (p + p') / (E + E'), which holds for a = 0 as well. */
#include "lattice/energy_program.h"

#include "base/memory.h"
#include "base/options.h"
#include "kernels/math/maths.h"
#include "lattice/signals.h"

void sxl_energy_program_free(struct sxl_energy_program *program) {
  free(program->knots);
  free(program->distances);
  *program = (struct sxl_energy_program){0};
}

static double energy_of(double p0c, double mass0) {
  return sqrt(fma(p0c, p0c, mass0 * mass0));
}

static double mean_beta(double p0c, double later_p0c, double mass0) {
  return (p0c + later_p0c) / (energy_of(p0c, mass0) + energy_of(later_p0c, mass0));
}

int32_t sxl_energy_program_set(struct sxl_energy_program *program, const struct sxl_knot *knots,
                               int64_t count, double mass0) {
  SXL_CHECK(count >= 2 && fabs(knots[0].time) <= 1e-12, SXL_ERROR_ARGUMENT,
            "it needs two times or more, of which the first is 0");
  SXL_NEW(program->knots, count);
  SXL_NEW(program->distances, count);
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(sxl_check_range("p0c", knots[i].p0c, 1e-60, 1e60, false));
    program->knots[i] = knots[i];
    if (i > 0) {
      const double duration = knots[i].time - knots[i - 1].time;
      SXL_CHECK(duration > 0.0 && duration < 1e60, SXL_ERROR_ARGUMENT,
                "its times must increase, but %g follows %g", knots[i].time, knots[i - 1].time);
      const double beta = mean_beta(knots[i - 1].p0c, knots[i].p0c, mass0);
      program->distances[i] = fma(SPEED_OF_LIGHT * duration, beta, program->distances[i - 1]);
    }
  }
  program->count = count;
  program->mass0 = mass0;
  return SXL_OK;
}

int32_t sxl_energy_program_copy(const struct sxl_energy_program *from,
                                struct sxl_energy_program *to) {
  return from->count > 0 ? sxl_energy_program_set(to, from->knots, from->count, from->mass0)
                         : SXL_OK;
}

/* At a distance that lies between knot i and the next. */
static double momentum_at(const struct sxl_energy_program *program, int64_t i, double distance) {
  const struct sxl_knot *knot = &program->knots[i];
  const double rate = (knot[1].p0c - knot->p0c) / (knot[1].time - knot->time);
  const double gain = rate * (distance - program->distances[i]) / SPEED_OF_LIGHT;
  const double energy = energy_of(knot->p0c, program->mass0);
  return sqrt(fma(gain, fma(2.0, energy, gain), knot->p0c * knot->p0c));
}

double sxl_energy_program_at(const struct sxl_energy_program *program, double distance) {
  const struct sxl_array starts = {program->distances, program->count - 1};
  return momentum_at(program, sxl_knot_before(starts, distance), distance);
}

double sxl_energy_program_time(const struct sxl_energy_program *program, double distance) {
  const int64_t i =
      sxl_knot_before((struct sxl_array){program->distances, program->count - 1}, distance);
  const double beta =
      mean_beta(program->knots[i].p0c, momentum_at(program, i, distance), program->mass0);
  return program->knots[i].time + (distance - program->distances[i]) / (beta * SPEED_OF_LIGHT);
}

int32_t sxl_energy_program_check(const struct sxl_energy_program *program, double circumference,
                                 int64_t turn) {
  SXL_CHECK(circumference > 0.0, SXL_ERROR_ARGUMENT,
            "an energy program needs a line with a length");
  const double reach = program->distances[program->count - 1];
  SXL_CHECK((double)(turn + 1) * circumference <= reach, SXL_ERROR_ARGUMENT,
            "the energy program lasts for %.0f whole turns, and so does not cover turn %" PRId64,
            floor(reach / circumference), turn);
  return SXL_OK;
}

int32_t sxl_energy_program_on(const struct sxl_energy_program *program, double circumference,
                              int64_t turn, double *p0c, double *zeta_shift) {
  SXL_TRY(sxl_energy_program_check(program, circumference, turn));
  const double start = (double)turn * circumference;
  int64_t i = sxl_knot_before((struct sxl_array){program->distances, program->count - 1}, start);
  double before = *p0c = momentum_at(program, i, start);
  const double beta0 = mean_beta(before, before, program->mass0);
  *zeta_shift = 0.0;
  for (double gone = 0.0; gone < circumference; ++i) {
    const double end = i + 2 < program->count
                           ? fmin(program->distances[i + 1] - start, circumference)
                           : circumference;
    const double after = momentum_at(program, i, start + end);
    const double beta = mean_beta(before, after, program->mass0);
    *zeta_shift += (end - gone) * (beta0 - beta) / beta;
    gone = end;
    before = after;
  }
  return SXL_OK;
}
