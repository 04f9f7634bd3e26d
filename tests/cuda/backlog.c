/* How often the host waits for a device that runs collective elements. */
#include "cuda/loader.h"

struct effort {
  int launches, waits;
};

static struct effort effort_for(const char *element, int count) {
  reset_cuda();
  sxl_elements *line = line_of("Drift length=1");
  for (int i = 0; i < count; ++i) {
    add(line, "%s; Drift length=1", element);
  }
  sxl_job *job = job_with(controller_for("cuda"), line);
  OK(sxl_job_track(job, 1));
  const struct effort before = {cuda_mock.launches, cuda_mock.stream_waits};
  OK(sxl_job_track(job, 1));
  const struct effort effort = {cuda_mock.launches - before.launches,
                                cuda_mock.stream_waits - before.waits};
  release_kept();
  return effort;
}

HOST_TEST(a_turn_waits_as_often_for_many_barriers_as_for_one) {
  static const char *const elements[] = {
      "SpaceChargeBiGaussian length=1 update_on_track=1 update_profile=1", "Centring",
      "Monitor moments=1 samples=2"};
  for (int i = 0; i < COUNT_OF(elements); ++i) {
    context("%s", elements[i]);
    const struct effort one = effort_for(elements[i], 1);
    const struct effort many = effort_for(elements[i], 50);
    ck_assert_int_ge(many.launches, one.launches + 49 * 3);
    EXPECT_EQUAL(many.waits, one.waits);
  }
}
