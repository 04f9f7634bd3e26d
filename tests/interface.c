/* Rules that hold for the whole header. */
#include "support/support.h"

#include <pthread.h>

HOST_TEST(the_versions_are_those_of_the_build) {
  ck_assert_str_eq(sxl_version(), PACKAGE_VERSION);
  EXPECT_EQUAL(sxl_abi_major(), SXL_ABI_MAJOR);
  EXPECT_EQUAL(sxl_abi_minor(), SXL_ABI_MINOR);
}

HOST_TEST(every_status_has_a_name) {
  for (int32_t status = SXL_OK; status <= SXL_ERROR_NO_SOLUTION; ++status) {
    EXPECT_CONTAINS(sxl_status_name(status), "SXL_");
  }
  ck_assert_str_eq(sxl_status_name(SXL_ERROR_BUSY), "SXL_ERROR_BUSY");
  ck_assert_str_eq(sxl_status_name(-1), "unknown status");
  ck_assert_str_eq(sxl_status_name(1000), "unknown status");
}

HOST_TEST(null_and_wrong_handles_are_refused) {
  sxl_elements *line = line_of("Marker");
  sxl_job *job = NULL;
  int64_t count = 0;
  EXPECT_ERROR(sxl_elements_count(NULL, &count), SXL_ERROR_ARGUMENT, "sxl_elements_count", "NULL");
  EXPECT_ERROR(sxl_elements_count(line, NULL), SXL_ERROR_ARGUMENT, "`count` is NULL");
  EXPECT_ERROR(sxl_particles_count((sxl_particles *)line, &count), SXL_ERROR_ARGUMENT,
               "not an sxl_particles");
  EXPECT_ERROR(sxl_job_create(NULL, line, NULL, &job), SXL_ERROR_ARGUMENT, "controller");
  EXPECT_ERROR(sxl_elements_set_option(line, NULL, 1), SXL_ERROR_ARGUMENT, "NULL");
  EXPECT_ERROR(sxl_job_track(NULL, 1), SXL_ERROR_ARGUMENT, "sxl_job_track");
  sxl_controller_release(NULL);
  sxl_elements_retain(NULL);
  sxl_particles_release(NULL);
  sxl_table_release(NULL);
  sxl_job_release((sxl_job *)line);
  EXPECT_CONTAINS(sxl_error_message(), "sxl_job_track");
  EXPECT_EQUAL(places_in(line), 1);
}

static void *fail_elsewhere(void *was_empty) {
  *(bool *)was_empty = *sxl_error_message() == '\0';
  sxl_table *table = NULL;
  sxl_types_describe("There", &table);
  return NULL;
}

HOST_TEST(each_thread_has_its_own_message) {
  sxl_table *table = NULL;
  EXPECT_ERROR(sxl_types_describe("Here", &table), SXL_ERROR_NOT_FOUND, "'Here'");
  pthread_t thread;
  bool was_empty = false;
  ck_assert_int_eq(pthread_create(&thread, NULL, fail_elsewhere, &was_empty), 0);
  pthread_join(thread, NULL);
  ck_assert(was_empty);
  EXPECT_CONTAINS(sxl_error_message(), "'Here'");
}

HOST_TEST(a_long_message_is_cut_between_characters) {
  enum { BYTES = 100000 };
  for (int offset = 0; offset < 2; ++offset) {
    char *name = scratch(BYTES + 2, 1);
    name[0] = 'a';
    for (int i = offset; i < BYTES; i += 2) {
      name[i] = '\xc3';
      name[i + 1] = '\xa9';
    }
    sxl_table *table = NULL;
    EXPECT_ERROR(sxl_types_describe(name, &table), SXL_ERROR_NOT_FOUND, "\xc3\xa9...");
  }
}

HOST_TEST(a_table_describes_its_columns_and_refuses_others) {
  sxl_job *job = job_on(reference_backend(), line_of("Monitor moments=1 samples=2"),
                        beam_of(PROTONS, 1, NULL));
  sxl_table *table = record_of(job, 0, 0);
  const char *name = NULL;
  int32_t type = 0;
  int32_t rank = 0;
  const int64_t *shape = NULL;
  int64_t count = 0;
  const double *reals = NULL;
  OK(sxl_table_count(table, &count));
  OK(sxl_table_identify(table, count - 1, &name, &type, &rank, &shape));
  ck_assert_str_eq(name, "covariance");
  ck_assert(type == SXL_REAL && rank == 3 && shape[0] == 2 && shape[1] == 6 && shape[2] == 6);
  EXPECT_ERROR(sxl_table_identify(table, count, &name, &type, &rank, &shape), SXL_ERROR_ARGUMENT,
               "outside");
  OK(sxl_table_get_reals(table, name, &reals, &count));
  EXPECT_EQUAL(count, 72);
  EXPECT_ERROR(sxl_table_get_reals(table, "count", &reals, &count), SXL_ERROR_ARGUMENT, "integers");
  EXPECT_ERROR(sxl_table_get_text(table, "size", 0, &name), SXL_ERROR_NOT_FOUND, "'size'", "mean");
}

static void track_with_threads(void *expected) {
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("cpu", &controller));
  OK(sxl_controller_set_option(KEEP(controller), "threads", 2));
  const struct backend threaded = {.controller = controller};
  sxl_particles *beam = busy_beam(300, NULL);
  OK(sxl_job_track(job_on(&threaded, busy_ring(), beam), 1));
  EXPECT_SAME_BEAM(beam, expected);
}

HOST_TEST(a_child_forked_after_threads_were_used_can_use_them) {
  sxl_particles *expected = track_for_reference(busy_ring(), busy_beam(300, NULL), 1);
  track_with_threads(expected);
  run_in_child(track_with_threads, expected);
}
