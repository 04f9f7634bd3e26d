/* Times what a caller's own code costs: sextupoles replaced by UserElements, and short track calls.
 * user_code.py builds it, runs it as `user_code LATTICE DEVICE PARTICLES TURNS`, and reads the
 * JSON that it prints.
 */
#include <inttypes.h>
#include <math.h>
#include <sixlane.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { RUNS = 7, MAX_ORDERS = 32, SEXTUPOLE_ORDER = 2 };
enum { RANGE_BEGIN = 100, RANGE_LENGTH = 10, RANGE_PARTICLES = 4, RANGE_CALLS = 100000 };

static const char sextupole_source[] = "double strength = chi * k2l;\n"
                                       "px -= 0.5 * strength * (x * x - y * y);\n"
                                       "py += strength * x * y;";

static void sextupole_function(void *user, int64_t count, double **variables,
                               const double *constants, int64_t parameter_count,
                               const double *parameters, int64_t table_count, const double *table) {
  (void)user, (void)constants, (void)parameter_count, (void)table, (void)table_count;
  const double *restrict x = variables[SXL_VARIABLE_X];
  const double *restrict y = variables[SXL_VARIABLE_Y];
  const double *restrict chi = variables[SXL_VARIABLE_CHI];
  double *restrict px = variables[SXL_VARIABLE_PX];
  double *restrict py = variables[SXL_VARIABLE_PY];
  const double k2l = parameters[0];
  for (int64_t i = 0; i < count; i++) {
    px[i] -= 0.5 * chi[i] * k2l * (x[i] * x[i] - y[i] * y[i]);
    py[i] += chi[i] * k2l * x[i] * y[i];
  }
}

static void fail(const char *message) {
  fprintf(stderr, "user_code: %s\n", message);
  exit(EXIT_FAILURE);
}

static void check(int32_t status) {
  if (status != 0) {
    fail(sxl_error_message());
  }
}

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int64_t parse_count(const char *text) {
  char *end;
  const int64_t count = strtoll(text, &end, 10);
  if (*end != '\0' || count < 1) {
    fail("PARTICLES and TURNS must be positive integers");
  }
  return count;
}

/* Gives the k2l of a Multipole that has no other strength, and 0 for any other Multipole. */
static double sextupole_strength(const sxl_elements *line, const char *name) {
  double normal[MAX_ORDERS] = {0};
  double skew[MAX_ORDERS] = {0};
  int64_t length;
  check(sxl_elements_get_array(line, name, "knl", MAX_ORDERS, normal, &length));
  check(sxl_elements_get_array(line, name, "ksl", MAX_ORDERS, skew, &length));
  for (int order = 0; order < MAX_ORDERS; order++) {
    if (skew[order] != 0 || (normal[order] != 0 && order != SEXTUPOLE_ORDER)) {
      return 0;
    }
  }
  return normal[SEXTUPOLE_ORDER];
}

/* Replaces the first `limit` sextupoles, and gives the number replaced. */
static int64_t replace_sextupoles(sxl_elements *line, int64_t limit) {
  int64_t places;
  int64_t replaced = 0;
  check(sxl_elements_count(line, &places));
  for (int64_t place = 0; place < places && replaced < limit; place++) {
    const char *name;
    const char *type;
    check(sxl_elements_identify(line, place, &name, &type));
    const double k2l = strcmp(type, "Multipole") == 0 ? sextupole_strength(line, name) : 0;
    if (k2l == 0) {
      continue;
    }
    char new_name[64];
    snprintf(new_name, sizeof new_name, "user_sextupole_%" PRId64, place);
    replaced++;
    check(sxl_elements_remove(line, place, place + 1));
    check(sxl_elements_insert(line, place, "UserElement", new_name));
    check(sxl_elements_set_text(line, new_name, "parameter_names", "k2l"));
    check(sxl_elements_set_number(line, new_name, "k2l", k2l));
    check(sxl_elements_set_text(line, new_name, "source", sextupole_source));
    check(sxl_elements_set_function(line, new_name, sextupole_function, NULL));
  }
  return replaced;
}

/* Creates particles close enough to the axis to survive. */
static sxl_particles *create_beam(const sxl_elements *line, int64_t count) {
  double p0c;
  double mass0;
  double q0;
  double *x;
  sxl_particles *beam;
  check(sxl_elements_get_reference(line, &p0c, &mass0, &q0));
  check(sxl_particles_create(count, p0c, mass0, q0, &beam));
  check(sxl_particles_view_reals(beam, "x", SXL_WRITE, &x));
  for (int64_t i = 0; i < count; i++) {
    x[i] = 1e-4 * (double)i / (double)count;
  }
  check(sxl_particles_end_view(beam, "x", SXL_WRITE));
  return beam;
}

/* Gives the best seconds per particle per turn. */
static double time_turns(sxl_controller *controller, sxl_elements *line, int64_t count,
                         int64_t turns) {
  sxl_particles *beam = create_beam(line, count);
  sxl_job *job;
  check(sxl_job_create(controller, line, beam, &job));
  check(sxl_job_track(job, 1));
  double best = INFINITY;
  for (int run = 0; run < RUNS; run++) {
    const double start = now();
    check(sxl_job_track(job, turns));
    const double seconds = now() - start;
    best = seconds < best ? seconds : best;
  }
  int64_t *state;
  check(sxl_particles_view_integers(beam, "state", SXL_READ, &state));
  for (int64_t i = 0; i < count; i++) {
    if (state[i] <= 0) {
      fail("particles were lost, so the time does not count");
    }
  }
  check(sxl_particles_end_view(beam, "state", SXL_READ));
  sxl_job_release(job);
  sxl_particles_release(beam);
  return best / (double)count / (double)turns;
}

/* Gives the mean seconds of a call. */
static double time_range(sxl_controller *controller, sxl_elements *line) {
  sxl_particles *beam = create_beam(line, RANGE_PARTICLES);
  sxl_job *job;
  check(sxl_job_create(controller, line, beam, &job));
  const double start = now();
  for (int call = 0; call < RANGE_CALLS; call++) {
    check(sxl_job_track_range(job, RANGE_BEGIN, RANGE_BEGIN + RANGE_LENGTH, false));
  }
  const double seconds = (now() - start) / RANGE_CALLS;
  sxl_job_release(job);
  sxl_particles_release(beam);
  return seconds;
}

int main(int argc, char **argv) {
  if (argc != 5) {
    fail("expected LATTICE DEVICE PARTICLES TURNS");
  }
  const int64_t count = parse_count(argv[3]);
  const int64_t turns = parse_count(argv[4]);
  sxl_controller *controller;
  check(sxl_controller_create(argv[2], &controller));
  check(sxl_controller_set_option(controller, "threads", 1));
  sxl_elements *line;
  check(sxl_elements_load(argv[1], NULL, &line));

  printf("{");
  if (strncmp(argv[2], "cpu", strlen("cpu")) == 0) {
    printf("\"short_call\": {\"particles\": %d, \"elements\": %d, \"seconds\": %g}, ",
           RANGE_PARTICLES, RANGE_LENGTH, time_range(controller, line));
  }
  const double with_none = time_turns(controller, line, count, turns);
  int64_t replaced = replace_sextupoles(line, 1);
  const double with_one = time_turns(controller, line, count, turns);
  replaced += replace_sextupoles(line, INT64_MAX);
  const double with_all = time_turns(controller, line, count, turns);
  printf("\"sextupoles\": %" PRId64 ", \"seconds\": {\"none\": %g, \"one\": %g, \"all\": %g}}\n",
         replaced, with_none, with_one, with_all);

  sxl_elements_release(line);
  sxl_controller_release(controller);
  return EXIT_SUCCESS;
}
