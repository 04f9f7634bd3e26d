/* Fails the library's first allocation, then its second, and so on. Files are left out: json-c does
 * not survive a failed allocation. */
#include "support/grids.h"

#include <dlfcn.h>

static long countdown; /* To the allocation that fails; 0 lets all succeed. */
static bool lasts, has_failed;

static bool fails(void) {
  const bool now = countdown == 1;
  countdown -= countdown > 0 && !(now && lasts);
  has_failed |= now;
  return now;
}

/* These stand before the C library's own, for the whole program. */
#define NEXT(name) \
  static __typeof__(name) *next; \
  if (next == NULL) { \
    void *symbol = dlsym(RTLD_NEXT, #name); \
    memcpy((void *)&next, (void *)&symbol, sizeof symbol); \
  }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *calloc(size_t count, size_t size) {
  NEXT(calloc)
  return fails() ? NULL : next(count, size);
}

void *realloc(void *memory, size_t size) {
  NEXT(realloc)
  return fails() ? NULL : next(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
  NEXT(aligned_alloc)
  return fails() ? NULL : next(alignment, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static long plan;

static bool is_spoiled;

/* Says whether to make the call again. */
static bool has_to_retry(int32_t status) {
  plan = has_failed ? 0 : countdown;
  countdown = 0;
  if (status != SXL_OK) {
    EXPECT_ERROR(status, SXL_ERROR_MEMORY, "out of memory");
    is_spoiled |= strstr(sxl_error_message(), "undefined") != NULL;
  }
  return status != SXL_OK;
}

/* Makes the call under the plan. A failure must change nothing, unless it says that it has. */
#define ATTEMPT(call) \
  do { \
    countdown = plan; \
    if (has_to_retry(call)) { \
      OK(call); \
    } \
  } while (0)

struct outcome {
  sxl_particles *beam;
  sxl_table *tables[7];
};

static struct outcome do_everything(const sxl_elements *model, sxl_particles *start) {
  struct outcome out = {NULL, {NULL}};
  sxl_controller *controller = NULL;
  sxl_elements *line = NULL;
  sxl_job *job = NULL;
  ATTEMPT(sxl_controller_create("cpu", &controller));
  OK(sxl_controller_set_option(KEEP(controller), "launch_seconds", 0));
  ATTEMPT(sxl_elements_copy(model, &line));
  KEEP(line);
  ATTEMPT(sxl_elements_append(line, "Multipole", "q", NULL));
  ATTEMPT(sxl_particles_copy(start, &out.beam));
  KEEP(out.beam);
  ATTEMPT(sxl_job_create(controller, line, out.beam, &job));
  KEEP(job);
  ATTEMPT(sxl_job_track_until(job, 2));
  ATTEMPT(sxl_elements_set_array(line, "q", "knl", 2, (const double[]){0, 0.1}));
  ATTEMPT(sxl_job_add_variant(job, line, NULL));
  set_integer(out.beam, "variant", 0, 1);
  ATTEMPT(sxl_job_track_until(job, 4));
  ATTEMPT(sxl_job_get_record(job, 0, 0, &out.tables[0]));
  ATTEMPT(sxl_job_get_record(job, 0, 1, &out.tables[1]));
  ATTEMPT(sxl_job_trace(job, 2, 4, 0));
  ATTEMPT(sxl_job_get_trace(job, 0, &out.tables[2]));
  ATTEMPT(sxl_elements_describe(line, &out.tables[3]));
  ATTEMPT(sxl_elements_summarize(line, &out.tables[4]));
  ATTEMPT(sxl_types_describe("Drift", &out.tables[5]));
  ATTEMPT(sxl_controller_describe(controller, &out.tables[6]));
  for (int i = 0; i < COUNT_OF(out.tables); ++i) {
    KEEP(out.tables[i]);
  }
  return out;
}

HOST_TEST(any_allocation_may_fail_and_the_work_can_go_on) {
  sxl_elements *line = line_of("Monitor samples=4 id_count=5; Monitor samples=4 moments=1;"
                               "Drift length=2; LimitEllipse a=0.03 b=0.03; Drift length=2;"
                               "Cavity rf voltage=1e3; Multipole m; Replica parent_name=m;"
                               "Drive targets=rf attribute=phase values=0,1,2;"
                               "Drive targets=m attribute=knl[1] noise=1e-3");
  sxl_particles *start = busy_beam(12, NULL);
  const struct outcome expected = do_everything(line, start);
  for (int lasting = 0; lasting < 2; ++lasting) {
    lasts = lasting;
    long first = 0;
    long spoiled = 0;
    do {
      context("allocation %ld%s", ++first, lasts ? " and all after it" : "");
      plan = first;
      has_failed = is_spoiled = false;
      const struct outcome outcome = do_everything(line, start);
      if (is_spoiled) {
        ++spoiled;
        continue;
      }
      EXPECT_SAME_BEAM(outcome.beam, expected.beam);
      for (int i = 0; i < COUNT_OF(outcome.tables); ++i) {
        EXPECT_SAME_TABLE(outcome.tables[i], expected.tables[i]);
      }
    } while (has_failed);
    ck_assert_int_gt(first, 100);
    ck_assert_int_lt(spoiled, first / 10);
  }
}

HOST_TEST(any_allocation_of_the_optics_may_fail) {
  sxl_elements *line = line_of("LineSegmentMap length=1 qx=0.31 qy=0.32; Multipole m knl=1e-4;"
                               "Drive targets=m attribute=knl[1] values=1e-3");
  sxl_optics *optics = NULL;
  sxl_table *expected = NULL;
  OK(sxl_elements_set_reference(line, 1e9, 1e9, 1));
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_compute(optics, &expected));
  KEEP(expected);
  lasts = false;
  long first = 0;
  do {
    context("allocation %ld", ++first);
    plan = first;
    has_failed = false;
    sxl_table *twiss = NULL;
    ATTEMPT(sxl_optics_compute(optics, &twiss));
    EXPECT_SAME_TABLE(KEEP(twiss), expected);
  } while (has_failed);
  sxl_optics_release(optics);
  ck_assert_int_gt(first, 100);
}

HOST_TEST(any_allocation_for_space_charge_may_fail) {
  sxl_elements *ring = line_of("LineDensity d zeta=-1,1 density=1,1; Drift length=1;"
                               "SpaceChargeBiGaussian sc number_of_particles=1e6 density_name=d "
                               "profile=tabulated; LineSegmentMap qx=0.31 qy=0.32");
  OK(sxl_elements_set_reference(ring, 1e9, 1e9, 1));
  sxl_table *expected = NULL;
  lasts = false;
  long first = 0;
  do {
    context("allocation %ld", first);
    sxl_elements *line = copy_of_line(ring);
    plan = first++;
    has_failed = false;
    sxl_table *summary = NULL;
    ATTEMPT(sxl_elements_place_space_charge(line, "sc", 2, 1e-6, 1e-6, 0));
    ATTEMPT(sxl_elements_summarize(line, &summary));
    expected = first == 1 ? summary : expected;
    EXPECT_SAME_TABLE(KEEP(summary), expected);
  } while (first == 1 || has_failed);
  ck_assert_int_gt(first, 100);
}

HOST_TEST(any_allocation_for_point_charges_may_fail) {
  static const double points[] = {-1, -1, -1, 1, 1, 1, 0.5, 0, 0};
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("cpu", &controller));
  KEEP(controller);
  sxl_table *expected[2] = {NULL, NULL};
  lasts = false;
  long first = 0;
  do {
    context("allocation %ld", first);
    plan = first++;
    has_failed = false;
    sxl_charges *charges = NULL;
    sxl_table *tables[2] = {NULL, NULL};
    ATTEMPT(sxl_charges_create(controller, 2, points, points + 2, &charges));
    OK(sxl_charges_set_option(KEEP(charges), "single_precision", 1));
    ATTEMPT(sxl_charges_compute_field(charges, 3, points, &tables[0]));
    ATTEMPT(sxl_charges_trace_lines(charges, 1, points + 6, points, &tables[1]));
    for (int i = 0; i < 2; ++i) {
      expected[i] = first == 1 ? tables[i] : expected[i];
      EXPECT_SAME_TABLE(KEEP(tables[i]), expected[i]);
    }
  } while (first == 1 || has_failed);
  ck_assert_int_gt(first, 15);
}

HOST_GRID_TEST(any_allocation_of_the_poisson_solver_may_fail) {
  const double charges[8] = {1, 2, 3};
  sxl_table *expected = NULL;
  lasts = false;
  long first = 0;
  do {
    context("allocation %ld", first);
    plan = first++;
    has_failed = false;
    sxl_poisson *solver = NULL;
    sxl_table *solution = NULL;
    ATTEMPT(sxl_poisson_create(reference_backend()->controller, 3, 2, 2, 2, &solver));
    ATTEMPT(sxl_poisson_solve(solver, 1, 2, 3, 8, charges, &solution));
    sxl_poisson_release(solver);
    expected = expected != NULL ? expected : solution;
    EXPECT_SAME_TABLE(KEEP(solution), expected);
  } while (has_failed || first == 1);
  ck_assert_int_gt(first, 10);
}

HOST_TEST(any_allocation_for_a_study_may_fail) {
  sxl_elements *ring = line_of("LimitRect max_x=0.01; LineSegmentMap qx=0.31 qy=0.22");
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  sxl_study *studies[] = {study_of(ring, "da r_max=0.02 turns=2 angles=1 steps=3"),
                          study_of(ring, "lossmap turns=2")};
  OK(sxl_study_add_variant(studies[0], ring, NULL));
  OK(sxl_study_set_particles(studies[1], BEAM(PROTONS, {.x = 0.02}, {.x = 0.0})));
  sxl_controller *cpu = reference_backend()->controller;
  lasts = false;
  for (int i = 0; i < COUNT_OF(studies); ++i) {
    const sxl_table *expected = result_on(reference_backend(), studies[i]);
    long first = 0;
    do {
      context("study %d, allocation %ld", i, first);
      plan = ++first;
      has_failed = false;
      sxl_table *result = NULL;
      ATTEMPT(sxl_study_run(studies[i], cpu, NULL, NULL, NULL, &result));
      EXPECT_SAME_TABLE(KEEP(result), expected);
    } while (has_failed);
    ck_assert_int_gt(first, 30);
  }
}

HOST_TEST(any_allocation_for_a_checkpoint_may_fail) {
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("cpu", &controller));
  sxl_elements *line = line_of("Monitor samples=2 id_count=2; Multipole knl=1e-3; Drift length=1");
  sxl_job *job = NULL;
  OK(sxl_job_create(KEEP(controller), line, slots_of(PROTONS, 2), &job));
  OK(sxl_job_inject(KEEP(job), 0, source_of(PROTONS, "kv"), 0, 5, 0));
  OK(sxl_job_add_histogram_axis(job, 0, "x", 0, 1, 2));
  OK(sxl_job_track(job, 1));
  const char *path = path_for("job");
  lasts = false;
  long first = 0;
  do {
    context("allocation %ld", ++first);
    plan = first;
    has_failed = false;
    sxl_job *loaded = NULL;
    sxl_table *contents = NULL;
    ATTEMPT(sxl_job_save(job, path, "note"));
    ATTEMPT(sxl_job_load(controller, path, &loaded, &contents));
    ck_assert_str_eq(text_in(KEEP(contents), "note", 0), "note");
    EXPECT_SAME_TABLE(record_of(KEEP(loaded), 0, 0), record_of(job, 0, 0));
  } while (has_failed);
  ck_assert_int_gt(first, 100);
}
