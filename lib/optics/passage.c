#include "optics/passage.h"

#include "tracking/job/job.h"

/* Probe 0 follows the trajectory, and a stencil of probes lies along each coordinate. */
enum { SXL_STENCIL = 6 };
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

static double sxl_stencil_offset(int sample) {
  static const double offsets[SXL_STENCIL] = {1, -1, 2, -2, 3, -3};
  return offsets[sample];
}

static double sxl_stencil_slope(const double samples[SXL_STENCIL], double step) {
  return (45.0 * (samples[0] - samples[1]) - 9.0 * (samples[2] - samples[3]) +
          (samples[4] - samples[5])) /
         (60.0 * step);
}

static int32_t create_job(struct sxl_passage *passage, sxl_controller *cpu) {
  SXL_TRY(sxl_controller_set_option(cpu, "threads", 1));
  SXL_TRY(sxl_job_create(cpu, (sxl_elements *)passage->line, passage->particles, &passage->job));
  return sxl_job_set_option(passage->job, "coasting", passage->planes < SXL_PLANES);
}

int32_t sxl_open_passage(struct sxl_passage *passage, const sxl_elements *copy,
                         const struct sxl_code *code, int planes) {
  passage->line = copy;
  passage->code = code;
  passage->count = copy->count;
  passage->p0c = copy->reference.p0c;
  passage->planes = planes;
  passage->steps = (struct sxl_vector){
      {AMPLITUDE, AMPLITUDE / 16.0, AMPLITUDE, AMPLITUDE / 16.0, ZETA_STEP, DELTA_STEP}};
  struct sxl_reference reference;
  SXL_TRY(
      sxl_elements_get_reference(passage->line, &reference.p0c, &reference.mass0, &reference.q0));
  SXL_TRY(sxl_particles_create(PROBES, reference.p0c, reference.mass0, reference.q0,
                               &passage->particles));
  if (planes == SXL_PLANES) {
    passage->rf = sxl_find_rf_systems(copy);
    passage->closure.zeta = -passage->rf.drift;
  }
  sxl_controller *cpu = NULL;
  SXL_TRY(sxl_controller_create("cpu", &cpu));
  const int32_t status = create_job(passage, cpu);
  sxl_controller_release(cpu);
  return status;
}

void sxl_close_passage(struct sxl_passage *passage) {
  sxl_job_release(passage->job);
  sxl_particles_release(passage->particles);
}

void sxl_probes_set_spacing(struct sxl_passage *passage, const struct sxl_matrix *normalizer) {
  const struct sxl_matrix inverse = sxl_inverse(*normalizer);
  for (int j = 0; j < FIELD_ZETA; ++j) {
    double action = 0.0;
    for (int i = 0; i < FIELD_ZETA; ++i) {
      action += inverse.at[i][j] * inverse.at[i][j];
    }
    passage->steps.at[j] = AMPLITUDE / sqrt(action);
  }
}

/* The CPU tracks in the host's memory, so the private set's fields are always current. */
static void inject(const struct sxl_passage *passage, struct sxl_vector start) {
  sxl_particles *particles = passage->particles;
  for (int probe = 0; probe < PROBES; ++probe) {
    for (int field = 0; field < N; ++field) {
      sxl_reals(particles, field)[probe] = start.at[field];
    }
    sxl_reals(particles, FIELD_P0C)[probe] = passage->p0c;
    sxl_integers(particles, FIELD_STATE)[probe] = SXL_STATE_ALIVE;
    sxl_integers(particles, FIELD_AT_TURN)[probe] = 0;
    sxl_integers(particles, FIELD_AT_ELEMENT)[probe] = 0;
  }
  for (int field = 0; field < N; ++field) {
    for (int sample = 0; sample < SXL_STENCIL; ++sample) {
      sxl_reals(particles, field)[1 + field * SXL_STENCIL + sample] +=
          sxl_stencil_offset(sample) * passage->steps.at[field];
    }
  }
  ++particles->epoch;
}

static int32_t check_survival(const struct sxl_passage *passage, int count) {
  const int64_t *states = sxl_integers(passage->particles, FIELD_STATE);
  const int64_t *places = sxl_integers(passage->particles, FIELD_AT_ELEMENT);
  int first = SXL_NONE;
  for (int probe = 0; probe < count; ++probe) {
    if (states[probe] <= 0 && (first == SXL_NONE || places[probe] < places[first])) {
      first = probe;
    }
  }
  if (first == SXL_NONE) {
    return SXL_OK;
  }
  const struct sxl_element *element = passage->line->places[places[first]];
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                  "a probe particle was lost in element '%s' (%s) at index %" PRId64
                  ", which it reached at x = %.3g m, y = %.3g m",
                  element->name, element->type->name, places[first],
                  sxl_reals(passage->particles, FIELD_X)[first],
                  sxl_reals(passage->particles, FIELD_Y)[first]);
}

/* Each field has a value for each probe. */
static struct sxl_transfer differentiate(const struct sxl_passage *passage, struct sxl_vector start,
                                         const double *const fields[SXL_COORDINATES]) {
  struct sxl_transfer map = {.p0c = fields[FIELD_P0C][0]};
  for (int i = 0; i < N; ++i) {
    map.point.at[i] = fields[i][0];
    for (int j = 0; j < N; ++j) {
      map.matrix.at[i][j] =
          sxl_stencil_slope(&fields[i][1 + j * SXL_STENCIL], passage->steps.at[j]);
    }
  }
  const double before = sxl_starting_rate(passage, start.at[FIELD_DELTA]);
  const double after =
      1.0 / sxl_kinematics(map.point.at[FIELD_DELTA], map.p0c, sxl_kinematic_mass(passage->line))
                .slowness;
  for (int i = 0; i < N; ++i) {
    map.matrix.at[FIELD_DELTA][i] *= after;
    map.matrix.at[i][FIELD_DELTA] /= before;
  }
  return map;
}

static bool is_one_turn(const struct sxl_passage *passage, int64_t rows) {
  return passage->first == 0 && rows == passage->line->count;
}

static int32_t track_range(const struct sxl_passage *passage, sxl_job *job) {
  const int64_t places = passage->line->count;
  for (int64_t row = 0; row < passage->count;) {
    const int64_t begin = sxl_place_of_row(passage, row);
    const int64_t end =
        passage->count - row < places - begin ? begin + passage->count - row : places;
    SXL_TRY(sxl_job_track_range(job, begin, end, end == places));
    row += end - begin;
  }
  return SXL_OK;
}

int32_t sxl_track_passage(const struct sxl_passage *passage, sxl_particles *particles) {
  sxl_job *job = NULL;
  SXL_TRY(sxl_job_create(passage->job->controller, (sxl_elements *)passage->line, particles, &job));
  const int32_t status =
      is_one_turn(passage, passage->count) ? sxl_job_track(job, 1) : track_range(passage, job);
  sxl_job_release(job);
  return status;
}

static void close_range(const struct sxl_passage *passage, struct sxl_transfer *turn) {
  const struct sxl_closure *closure = &passage->closure;
  double *point = turn->point.at;
  if (passage->count == 0 || sxl_place_of_row(passage, passage->count) == 0) {
    point[FIELD_ZETA] += closure->zeta;
    point[FIELD_DELTA] += closure->delta;
  }
  if (closure->focusing != 0.0) {
    point[FIELD_DELTA] += closure->focusing * (point[FIELD_ZETA] - closure->centre);
    for (int j = 0; j < N; ++j) {
      turn->matrix.at[FIELD_DELTA][j] += closure->focusing * turn->matrix.at[FIELD_ZETA][j];
    }
  }
}

static void pass_end_of_line(const struct sxl_passage *passage) {
  for (int probe = 0; probe < PROBES; ++probe) {
    sxl_reals(passage->particles, FIELD_ZETA)[probe] += passage->closure.zeta;
    sxl_reals(passage->particles, FIELD_DELTA)[probe] += passage->closure.delta;
  }
}

static struct sxl_transfer present_map(const struct sxl_passage *passage, struct sxl_vector start) {
  const double *fields[SXL_COORDINATES];
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    fields[field] = sxl_reals(passage->particles, field);
  }
  return differentiate(passage, start, fields);
}

int32_t sxl_pass_to(const struct sxl_passage *passage, int64_t rows, struct sxl_vector start,
                    struct sxl_transfer *map) {
  const int64_t places = passage->line->count;
  inject(passage, start);
  for (int64_t row = 0; row < rows;) {
    const int64_t begin = sxl_place_of_row(passage, row);
    const int64_t end = rows - row < places - begin ? begin + rows - row : places;
    if (row > 0) {
      pass_end_of_line(passage);
    }
    SXL_TRY(is_one_turn(passage, rows) ? sxl_job_track(passage->job, 1)
                                       : sxl_job_track_range(passage->job, begin, end, 0));
    SXL_TRY(check_survival(passage, PROBES));
    row += end - begin;
  }
  *map = present_map(passage, start);
  return SXL_OK;
}

int32_t sxl_pass(const struct sxl_passage *passage, struct sxl_vector start,
                 struct sxl_transfer *turn) {
  SXL_TRY(sxl_pass_to(passage, passage->count, start, turn));
  close_range(passage, turn);
  return SXL_OK;
}

int32_t sxl_expand_to(const struct sxl_passage *passage, int64_t rows,
                      const struct sxl_curve *start, struct sxl_expansion *map) {
  const double step = 0x1p-16;
  struct sxl_transfer turns[SXL_STENCIL];
  *map = (struct sxl_expansion){0};
  SXL_TRY(sxl_pass_to(passage, rows, start->terms[0], &map->terms[0]));
  for (int sample = 0; sample < SXL_STENCIL; ++sample) {
    struct sxl_vector moved = start->terms[0];
    for (int i = 0; i < N; ++i) {
      moved.at[i] += sxl_stencil_offset(sample) * step * start->terms[1].at[i];
    }
    SXL_TRY(sxl_pass_to(passage, rows, moved, &turns[sample]));
  }
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j <= N; ++j) {
      double samples[SXL_STENCIL];
      for (int sample = 0; sample < SXL_STENCIL; ++sample) {
        samples[sample] = j < N ? turns[sample].matrix.at[i][j] : turns[sample].point.at[i];
      }
      const bool is_covered = i < 2 * passage->planes && j < 2 * passage->planes;
      if (j == N) {
        map->terms[1].point.at[i] = sxl_stencil_slope(samples, step);
      } else if (is_covered) {
        map->terms[1].matrix.at[i][j] = sxl_stencil_slope(samples, step);
      } else {
        map->terms[0].matrix.at[i][j] = i == j;
      }
    }
  }
  return SXL_OK;
}

int32_t sxl_expand(const struct sxl_passage *passage, const struct sxl_curve *start,
                   struct sxl_expansion *turn) {
  SXL_TRY(sxl_expand_to(passage, passage->count, start, turn));
  close_range(passage, &turn->terms[0]);
  for (int j = 0; j < N; ++j) {
    turn->terms[1].matrix.at[FIELD_DELTA][j] +=
        passage->closure.focusing * turn->terms[1].matrix.at[FIELD_ZETA][j];
  }
  return SXL_OK;
}

int32_t sxl_probe_alone(const struct sxl_passage *passage, struct sxl_vector start) {
  inject(passage, start);
  for (int probe = 1; probe < PROBES; ++probe) {
    sxl_integers(passage->particles, FIELD_STATE)[probe] = SXL_STATE_APERTURE;
  }
  SXL_TRY(is_one_turn(passage, passage->count) ? sxl_job_track(passage->job, 1)
                                               : track_range(passage, passage->job));
  return check_survival(passage, 1);
}

int32_t sxl_trace_passage(const struct sxl_passage *passage, struct sxl_vector start,
                          sxl_transfer_visitor *visit, void *context) {
  const int64_t places = passage->line->count;
  inject(passage, start);
  for (int64_t row = 0; row < passage->count;) {
    const int64_t begin = sxl_place_of_row(passage, row);
    const int64_t most =
        passage->count - row < PLACES_PER_TRACE ? passage->count - row : PLACES_PER_TRACE;
    const int64_t end = begin + most < places ? begin + most : places;
    if (row > 0 && begin == 0) {
      pass_end_of_line(passage);
    }
    sxl_table *trace = NULL;
    SXL_TRY(sxl_job_trace(passage->job, begin, end, 0));
    SXL_TRY(sxl_job_get_trace(passage->job, 0, &trace));
    const double *fields[SXL_COORDINATES];
    int32_t status = SXL_OK;
    for (int field = 0; status == SXL_OK && field < SXL_COORDINATES; ++field) {
      int64_t samples = 0;
      status = sxl_table_get_reals(trace, sxl_fields[field].name, &fields[field], &samples);
    }
    for (int64_t place = begin; status == SXL_OK && place < end; ++place) {
      const struct sxl_transfer map = differentiate(passage, start, fields);
      visit(context, row++, &map);
      for (int field = 0; field < SXL_COORDINATES; ++field) {
        fields[field] += PROBES;
      }
    }
    sxl_table_release(trace);
    SXL_TRY(status);
    SXL_TRY(check_survival(passage, PROBES));
  }
  const struct sxl_transfer map = present_map(passage, start);
  visit(context, passage->count, &map);
  return SXL_OK;
}
