/* All that a test includes. A file is a suite, and a test registers itself:
 *
 *   DEVICE_TEST(a_drift_moves_x) {
 *     const point out = map(line_of("Drift length=2"), PROTONS, (point){.px = 1e-3});
 *     EXPECT_NEAR(out.x, 2e-3, 1e-18);
 *   }
 */
#ifndef SXL_TESTS_SUPPORT_H
#define SXL_TESTS_SUPPORT_H

#include "config.h"

#include "support/fixtures.h"

#include <check.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* ---- Tests (main.c) ------------------------------------------------------------------------- */

enum scope { ON_HOST, ON_EACH_BACKEND, ON_CPU, ON_GPU, ON_OPENCL };

void register_test(const TTest *test, enum scope scope);

#define DEFINE_TEST(name, scope) \
  static void name(int iteration); \
  __attribute__((constructor)) static void register_##name(void) { \
    static const TTest test = {#name, name, __FILE__, __LINE__}; \
    register_test(&test, scope); \
  } \
  static void name(int iteration __attribute__((unused)))

/* Runs once. */
#define HOST_TEST(name) DEFINE_TEST(name, ON_HOST)

/* Runs on each back end. */
#define DEVICE_TEST(name) DEFINE_TEST(name, ON_EACH_BACKEND)

/* Runs on each CPU back end: for physics, where a test of equal bits spares OpenCL more builds. */
#define CPU_TEST(name) DEFINE_TEST(name, ON_CPU)

/* Runs on each back end that builds the GPU's kernels: OpenCL and CUDA. */
#define GPU_TEST(name) DEFINE_TEST(name, ON_GPU)

/* Runs on each OpenCL back end. */
#define OPENCL_TEST(name) DEFINE_TEST(name, ON_OPENCL)

/* ---- Back ends (backends.c) ----------------------------------------------------------------- */

struct backend {
  char name[64]; /* A device's id, and perhaps "+emulate_gpu". */
  sxl_controller *controller;
  bool builds_kernels; /* It is OpenCL or CUDA. */
  bool is_opencl;
};

/* The back end that a device test is running on. Its options are reset after each test. */
extern const struct backend *backend;

/* The plainest one: portable C on one thread. */
const struct backend *reference_backend(void);

/* Every usable device, and each OpenCL CPU again as a GPU; or those of SIXLANE_TEST_DEVICES. */
int open_backends(const struct backend **list);
void reset_backend(const struct backend *which);
void close_backends(void);

void set_backend_option(const char *name, double value);

/* Each set of op kinds is another OpenCL kernel, which takes seconds to build. A job keeps the
 * kinds that it has met, so this launch through no element makes one kernel do for most tests. It
 * needs a live particle at element 0. */
void show_common_ops(sxl_job *job, sxl_elements *line);

/* These call show_common_ops() where it helps. `beam` may be NULL. */
sxl_job *job_on(const struct backend *which, sxl_elements *line, sxl_particles *beam);
sxl_job *job_for(sxl_elements *line, sxl_particles *beam);

/* These track in a job of their own, and give the beam back. */
sxl_particles *track(sxl_elements *line, sxl_particles *beam, int64_t turns);
sxl_particles *track_for_reference(sxl_elements *line, sxl_particles *beam, int64_t turns);

/* One pass of one particle, which must survive. */
point map(sxl_elements *line, const struct species *species, point in);

sxl_table *record_of(sxl_job *job, int64_t set, int64_t place);
sxl_table *trace_of(sxl_job *job, int64_t set);

/* ---- Studies (studies.c) -------------------------------------------------------------------- */

/* study_of(line, "da turns=10 r_max=%g", r) */
sxl_study *study_of(sxl_elements *line, const char *format, ...) PRINTF(2);
sxl_table *result_on(const struct backend *which, sxl_study *study);

/* Runs on the reference back end, for a failure. */
int32_t try_study(sxl_study *study, const char *checkpoint);

/* ---- Expectations (expect.c) ---------------------------------------------------------------- */

struct site {
  const char *file;
  int line;
};

#define HERE ((struct site){__FILE__, __LINE__})

/* Says what a loop is at. The text is added to this test's failures from then on. */
void context(const char *format, ...) PRINTF(1);

/* The tolerance is absolute. */
#define EXPECT_NEAR(actual, expected, tolerance) \
  expect_near(HERE, #actual, actual, expected, tolerance)
#define EXPECT_EQUAL(actual, expected) expect_equal(HERE, #actual, actual, expected)
#define EXPECT_POINT(actual, expected, tolerance) expect_point(HERE, actual, expected, tolerance)

/* A particle's state, at_turn and at_element. */
#define EXPECT_FATE(beam, index, state, turn, element) \
  expect_fate(HERE, beam, index, state, turn, element)

/* These compare the bits of every stored field, or column. */
#define EXPECT_SAME_BEAM(actual, expected) expect_same_beam(HERE, actual, expected)
#define EXPECT_SAME_TABLE(actual, expected) expect_same_table(HERE, actual, expected)

/* Each particle equals the one of `all` whose index is its particle_id. */
#define EXPECT_PART_OF(part, all) expect_part_of(HERE, part, all)

/* The call gives the status, and its message holds each of the texts. */
#define EXPECT_ERROR(call, status, ...) \
  expect_error(HERE, #call, call, status, (const char *const[]){__VA_ARGS__, NULL})

#define EXPECT_CONTAINS(text, ...) \
  expect_contains(HERE, text, (const char *const[]){__VA_ARGS__, NULL})

void expect_near(struct site site, const char *what, long double actual, long double expected,
                 long double tolerance);
void expect_equal(struct site site, const char *what, int64_t actual, int64_t expected);
void expect_point(struct site site, point actual, point expected, double tolerance);
void expect_fate(struct site site, sxl_particles *beam, int64_t index, int64_t state, int64_t turn,
                 int64_t element);
void expect_same_beam(struct site site, sxl_particles *actual, sxl_particles *expected);
void expect_part_of(struct site site, sxl_particles *part, sxl_particles *all);
void expect_same_table(struct site site, const sxl_table *actual, const sxl_table *expected);
void expect_error(struct site site, const char *call, int32_t actual, int32_t expected,
                  const char *const *parts);
void expect_contains(struct site site, const char *text, const char *const *parts);

/* ---- Physics (laws.c) ----------------------------------------------------------------------- */

#define PI 3.14159265358979323846264338327950288L
#define LIGHT_SPEED 299792458.0L

/* e / (4 pi epsilon_0), in volt metres, from CODATA 2022. */
#define COULOMB (1.602176634e-19L / (4 * PI * 8.8541878188e-12L))

/* Off the axis, off momentum and out of time. */
extern const point generic_point;

/* From the definitions, in long double. */
long double chi_of(const struct species *species);
long double beta_of(const struct species *species, long double delta);
long double ptau_from_delta(const struct species *species, long double delta);
long double delta_from_ptau(const struct species *species, long double ptau);

/* These hold about generic_point, for every species. */

/* No entry of J^T S J - S, in x, px, y, py, zeta and pzeta, is further from 0 than 1e-9. */
#define EXPECT_SYMPLECTIC(line) expect_symplectic(HERE, line)

/* `inverse` brings a particle back, to within 1e-16 in each coordinate. */
#define EXPECT_REVERSED(line, inverse) expect_reversed(HERE, line, inverse)

/* A particle of another chi follows the path of the reference species at the same rigidity. */
#define EXPECT_RIGIDITY_DECIDES(line) expect_rigidity_decides(HERE, line)

void expect_symplectic(struct site site, sxl_elements *line);
void expect_reversed(struct site site, sxl_elements *line, sxl_elements *inverse);
void expect_rigidity_decides(struct site site, sxl_elements *line);

/* ---- Files and processes (system.c) --------------------------------------------------------- */

/* A path in a folder that is emptied after the test. */
const char *path_for(const char *name);
void remove_files(void);

/* Keeps compiled kernels out of the home folder, unless XDG_CACHE_HOME names a place for them. */
void use_temporary_cache(void);
void remove_temporary_cache(void);

/* Returns the path. */
const char *write_file(const char *name, const char *text);
char *read_file(const char *path);

/* For a test that cannot run under a sanitizer. Says that it is skipped, if it is. */
bool skips_under_sanitizer(const char *test);

/* Runs `body` in a forked child, which must end without a failure. */
void run_in_child(void (*body)(void *), void *argument);
extern bool is_child;

/* As run_in_child(), for a test that must clean up before it fails. Success is 0. */
int wait_status_of_child(void (*body)(void *), void *argument);

#endif
