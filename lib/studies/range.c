#include "studies/range.h"

#include "kernels/math/maths.h"
#include "studies/orbit.h"

/* In each direction the amplitudes fall in equal ratios, from 2 m to 8 um at the start of the
 * line. */
enum { DIRECTIONS = 7, LEVELS = 72, MOST_TURNS = 100 };
#define FARTHEST 2.0
#define LEVEL_RATIO 0.8408964152537145

/* Other variants and other directions may reach further. */
#define MARGIN 1.1

struct scan {
  double first_angle, last_angle;
  double sizes[2]; /* The unit of amplitude in x and y, in metres. */
};

static struct phasor direction_of(const struct scan *scan, int direction) {
  return sxl_phasor(scan->first_angle +
                    (scan->last_angle - scan->first_angle) * direction / (DIRECTIONS - 1));
}

static double radius_of(const struct scan *scan, int direction, int level) {
  const struct phasor unit = direction_of(scan, direction);
  double radius = FARTHEST / fmax(fabs(unit.cos) * scan->sizes[0], fabs(unit.sin) * scan->sizes[1]);
  for (; level < LEVELS - 1; ++level) {
    radius *= LEVEL_RATIO;
  }
  return radius;
}

/* Finds the unit of amplitude in metres, at the start of the line. */
static int32_t find_sizes(struct sxl_study_run *run, double *sizes) {
  const sxl_table *twiss = NULL;
  const double *gammas[2];
  const double *betas[2];
  SXL_TRY(sxl_study_optics(run, 0, run->options[STUDY_DELTA], &twiss));
  SXL_TRY(sxl_read_columns(twiss, (const char *[]){"gamx", "gamy"}, 2, gammas));
  SXL_TRY(sxl_read_columns(twiss, (const char *[]){"betx", "bety"}, 2, betas));
  const struct sxl_reference reference = run->lines[0]->reference;
  for (int plane = 0; plane < 2; ++plane) {
    const double emittance = run->options[STUDY_NEMITT_X + plane] * reference.mass0 / reference.p0c;
    sizes[plane] = sqrt(*betas[plane] * (emittance > 0.0 ? emittance : *gammas[plane]));
  }
  return SXL_OK;
}

/* Every rank runs this by itself, on the CPU, where so few particles are soonest done. */
static int32_t track(const struct sxl_study_run *run, sxl_particles *particles) {
  sxl_controller *cpu = NULL;
  sxl_job *job = NULL;
  int32_t status = sxl_controller_create("cpu", &cpu);
  status = status == SXL_OK ? sxl_job_create(cpu, run->lines[0], particles, &job) : status;
  status = status == SXL_OK ? sxl_set_job_options(run, job) : status;
  if (status == SXL_OK) {
    status = sxl_job_track(job, (int64_t)fmin(run->options[STUDY_TURNS], MOST_TURNS));
  }
  sxl_job_release(job);
  sxl_controller_release(cpu);
  return status;
}

double sxl_round_up(double value) {
  double scale = 1.0;
  while (value * scale < 10.0) {
    scale *= 10.0;
  }
  double unit = 1.0;
  while (value >= 100.0 * unit) {
    unit *= 10.0;
  }
  return ceil(value * scale / unit) * unit / scale;
}

static int32_t run_scan(struct sxl_study_run *run, const struct scan *scan,
                        sxl_particles *particles, struct sxl_range *range) {
  for (int i = 0; i < DIRECTIONS * LEVELS; ++i) {
    const double radius = radius_of(scan, i / LEVELS, i % LEVELS);
    sxl_reals(particles, FIELD_X)[i] = radius * direction_of(scan, i / LEVELS).cos;
    sxl_reals(particles, FIELD_Y)[i] = radius * direction_of(scan, i / LEVELS).sin;
  }
  SXL_TRY(sxl_place_at_amplitudes(run, 0, particles));
  SXL_TRY(track(run, particles));
  *range = (struct sxl_range){0};
  double least = INFINITY;
  for (int direction = 0; direction < DIRECTIONS; ++direction) {
    int level = 0;
    while (level < LEVELS - 1 &&
           sxl_integers(particles, FIELD_STATE)[direction * LEVELS + level] > 0) {
      ++level;
    }
    const double radius = MARGIN * radius_of(scan, direction, level);
    least = fmin(least, radius);
    range->radius = fmax(range->radius, radius);
    range->x = fmax(range->x, radius * fabs(direction_of(scan, direction).cos));
    range->y = fmax(range->y, radius * fabs(direction_of(scan, direction).sin));
  }
  *range =
      (struct sxl_range){sxl_round_up(range->radius), sxl_round_up(fmax(range->x, DBL_EPSILON)),
                         sxl_round_up(fmax(range->y, DBL_EPSILON)), least};
  return SXL_OK;
}

int32_t sxl_find_range(struct sxl_study_run *run, double first_angle, double last_angle,
                       struct sxl_range *range) {
  struct scan scan = {.first_angle = first_angle, .last_angle = last_angle};
  SXL_TRY(sxl_blame_variant(run, 0, find_sizes(run, scan.sizes)));
  sxl_particles *particles = NULL;
  int32_t status = sxl_study_create_particles(
      run, &(struct sxl_study_part){.count = (int64_t)DIRECTIONS * LEVELS}, &particles);
  status = status == SXL_OK ? run_scan(run, &scan, particles, range) : status;
  sxl_particles_release(particles);
  return status;
}
