#include "optics/probes.h"

#include "lattice/lumps.h"
#include "optics/transparency.h"
#include "tracking/job/job.h"

/* Probe 0 follows the trajectory, and a stencil of probes lies along each coordinate. */
enum { N = SXL_PHASE_SPACE, PROBES = 1 + N * SXL_STENCIL };

/* Tracing a few elements at a time keeps the samples in the cache. */
enum { PLACES_PER_TRACE = 128 };

/* The transverse spacing, as the root of an emittance: a hundredth of the size of the LHC's beam,
 * so that beam-beam kicks are linear, and 1e10 times the rounding error of an orbit of
 * millimetres. */
#define AMPLITUDE 0x1p-22

/* The step in zeta is a thousandth of a short RF wave. The step in delta keeps the effect of
 * rounding 1 + delta below 1e-10. */
#define ZETA_STEP 0x1p-13
#define DELTA_STEP 0x1p-18

double sxl_stencil_offset(int sample) {
  static const double offsets[SXL_STENCIL] = {1, -1, 2, -2, 3, -3};
  return offsets[sample];
}

double sxl_stencil_slope(const double samples[SXL_STENCIL], double step) {
  return (45.0 * (samples[0] - samples[1]) - 9.0 * (samples[2] - samples[3]) +
          (samples[4] - samples[5])) /
         (60.0 * step);
}

static int32_t create_job(struct sxl_probes *probes, sxl_controller *cpu) {
  SXL_TRY(sxl_controller_set_option(cpu, "threads", 1));
  SXL_TRY(sxl_job_create(cpu, probes->line, probes->particles, &probes->job));
  return sxl_job_set_option(probes->job, "coasting", probes->planes < SXL_PLANES);
}

int32_t sxl_probes_open(struct sxl_probes *probes, sxl_elements *copy, int planes) {
  probes->line = copy;
  probes->planes = planes;
  probes->steps = (struct sxl_vector){
      {AMPLITUDE, AMPLITUDE / 16.0, AMPLITUDE, AMPLITUDE / 16.0, ZETA_STEP, DELTA_STEP}};
  struct sxl_reference reference;
  SXL_TRY(
      sxl_elements_get_reference(probes->line, &reference.p0c, &reference.mass0, &reference.q0));
  SXL_TRY(sxl_particles_create(PROBES, reference.p0c, reference.mass0, reference.q0,
                               &probes->particles));
  SXL_TRY(sxl_make_transparent(copy, MONITOR | COLLECTIVE | APERTURE));
  copy->options[LINE_GLOBAL_LIMIT] = INFINITY;
  copy->noiseless = true;
  copy->options[LINE_RADIATION] *= planes == SXL_PLANES;
  copy->options[LINE_IGNORE_UNSUPPORTED] = 1.0; /* The optics have checked what bears on them. */
  if (planes == SXL_PLANES) {
    /* The equilibrium counts a lump's diffusion under the mean model, as it counts photons. */
    SXL_TRY(sxl_has_lumped_radiation(copy) ? sxl_switch_diffusion(copy, true) : SXL_OK);
    probes->rf = sxl_find_rf_systems(copy);
    probes->closure.zeta = -probes->rf.drift;
  }
  sxl_controller *cpu = NULL;
  SXL_TRY(sxl_controller_create("cpu", &cpu));
  const int32_t status = create_job(probes, cpu);
  sxl_controller_release(cpu);
  return status;
}

void sxl_probes_close(struct sxl_probes *probes) {
  sxl_job_release(probes->job);
  sxl_particles_release(probes->particles);
}

void sxl_probes_set_spacing(struct sxl_probes *probes, const struct sxl_matrix *normalizer) {
  const struct sxl_matrix inverse = sxl_inverse(*normalizer);
  for (int j = 0; j < FIELD_ZETA; ++j) {
    double action = 0.0;
    for (int i = 0; i < FIELD_ZETA; ++i) {
      action += inverse.at[i][j] * inverse.at[i][j];
    }
    probes->steps.at[j] = AMPLITUDE / sqrt(action);
  }
}

/* The CPU tracks in the host's memory, so the private set's fields are always current. */
static void inject(const struct sxl_probes *probes, struct sxl_vector start) {
  sxl_particles *particles = probes->particles;
  for (int probe = 0; probe < PROBES; ++probe) {
    for (int field = 0; field < N; ++field) {
      sxl_reals(particles, field)[probe] = start.at[field];
    }
    sxl_reals(particles, FIELD_P0C)[probe] = probes->line->reference.p0c;
    sxl_integers(particles, FIELD_STATE)[probe] = SXL_STATE_ALIVE;
    sxl_integers(particles, FIELD_AT_TURN)[probe] = 0;
    sxl_integers(particles, FIELD_AT_ELEMENT)[probe] = 0;
  }
  for (int field = 0; field < N; ++field) {
    for (int sample = 0; sample < SXL_STENCIL; ++sample) {
      sxl_reals(particles, field)[1 + field * SXL_STENCIL + sample] +=
          sxl_stencil_offset(sample) * probes->steps.at[field];
    }
  }
  ++particles->epoch;
}

static int32_t check_survival(const struct sxl_probes *probes, int count) {
  const int64_t *states = sxl_integers(probes->particles, FIELD_STATE);
  const int64_t *places = sxl_integers(probes->particles, FIELD_AT_ELEMENT);
  int first = SXL_NONE;
  for (int probe = 0; probe < count; ++probe) {
    if (states[probe] <= 0 && (first == SXL_NONE || places[probe] < places[first])) {
      first = probe;
    }
  }
  if (first == SXL_NONE) {
    return SXL_OK;
  }
  const struct sxl_element *element = probes->line->places[places[first]];
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                  "a probe particle was lost in element '%s' (%s) at index %" PRId64
                  ", which it reached at x = %.3g m, y = %.3g m",
                  element->name, element->type->name, places[first],
                  sxl_reals(probes->particles, FIELD_X)[first],
                  sxl_reals(probes->particles, FIELD_Y)[first]);
}

/* Each field has a value for each probe. */
static struct sxl_transfer differentiate(const struct sxl_probes *probes, struct sxl_vector start,
                                         const double *const fields[SXL_COORDINATES]) {
  struct sxl_transfer map = {.p0c = fields[FIELD_P0C][0]};
  for (int i = 0; i < N; ++i) {
    map.point.at[i] = fields[i][0];
    for (int j = 0; j < N; ++j) {
      map.matrix.at[i][j] = sxl_stencil_slope(&fields[i][1 + j * SXL_STENCIL], probes->steps.at[j]);
    }
  }
  const double before = sxl_pzeta_per_delta(probes->line, start.at[FIELD_DELTA]);
  const double after =
      1.0 /
      sxl_kinematics(map.point.at[FIELD_DELTA], map.p0c, sxl_kinematic_mass(probes->line)).slowness;
  for (int i = 0; i < N; ++i) {
    map.matrix.at[FIELD_DELTA][i] *= after;
    map.matrix.at[i][FIELD_DELTA] /= before;
  }
  return map;
}

int32_t sxl_probes_track(const struct sxl_probes *probes, sxl_particles *particles) {
  sxl_job *job = NULL;
  SXL_TRY(sxl_job_create(probes->job->controller, probes->line, particles, &job));
  const int32_t status = sxl_job_track(job, 1);
  sxl_job_release(job);
  return status;
}

static void close_turns(const struct sxl_probes *probes, struct sxl_transfer *turn) {
  const struct sxl_closure *closure = &probes->closure;
  const double turns = (double)(1 + probes->more_turns);
  double *point = turn->point.at;
  point[FIELD_ZETA] += turns * closure->zeta;
  point[FIELD_DELTA] += turns * closure->delta;
  if (closure->focusing != 0.0) {
    point[FIELD_DELTA] += closure->focusing * (point[FIELD_ZETA] - closure->centre);
    for (int j = 0; j < N; ++j) {
      turn->matrix.at[FIELD_DELTA][j] += closure->focusing * turn->matrix.at[FIELD_ZETA][j];
    }
  }
}

int32_t sxl_probe_turn(const struct sxl_probes *probes, struct sxl_vector start,
                       struct sxl_transfer *turn) {
  inject(probes, start);
  SXL_TRY(sxl_job_track(probes->job, 1 + probes->more_turns));
  SXL_TRY(check_survival(probes, PROBES));
  const double *fields[SXL_COORDINATES];
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    fields[field] = sxl_reals(probes->particles, field);
  }
  *turn = differentiate(probes, start, fields);
  close_turns(probes, turn);
  return SXL_OK;
}

int32_t sxl_probe_alone(const struct sxl_probes *probes, struct sxl_vector start) {
  inject(probes, start);
  for (int probe = 1; probe < PROBES; ++probe) {
    sxl_integers(probes->particles, FIELD_STATE)[probe] = SXL_STATE_APERTURE;
  }
  SXL_TRY(sxl_job_track(probes->job, 1));
  return check_survival(probes, 1);
}

int32_t sxl_probe_line(const struct sxl_probes *probes, struct sxl_vector start,
                       sxl_transfer_visitor *visit, void *context) {
  const int64_t count = probes->line->count;
  inject(probes, start);
  for (int64_t begin = 0; begin <= count; begin += PLACES_PER_TRACE) {
    const int64_t next = begin + PLACES_PER_TRACE;
    const int64_t end = next < count ? next : count;
    sxl_table *trace = NULL;
    SXL_TRY(sxl_job_trace(probes->job, begin, end, 0));
    SXL_TRY(sxl_job_get_trace(probes->job, 0, &trace));
    const double *fields[SXL_COORDINATES];
    int32_t status = SXL_OK;
    for (int field = 0; status == SXL_OK && field < SXL_COORDINATES; ++field) {
      int64_t samples = 0;
      status = sxl_table_get_reals(trace, sxl_fields[field].name, &fields[field], &samples);
    }
    for (int64_t place = begin; status == SXL_OK && place < next && place <= count; ++place) {
      const struct sxl_transfer map = differentiate(probes, start, fields);
      visit(context, place, &map);
      for (int field = 0; field < SXL_COORDINATES; ++field) {
        fields[field] += PROBES;
      }
    }
    sxl_table_release(trace);
    SXL_TRY(status);
    SXL_TRY(check_survival(probes, PROBES));
  }
  return SXL_OK;
}
