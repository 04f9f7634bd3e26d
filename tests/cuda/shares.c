/* The memory and the copies of a GPU that shares a job with the CPU. */
#include "cuda/loader.h"

HOST_TEST(a_share_takes_less_than_200_bytes_a_particle_and_is_sent_once) {
  enum { COUNT = 100000, HELD = COUNT / 2 };
  reset_cuda();
  sxl_job *job = NULL;
  OK(sxl_job_create(controller_for("cpu,cuda"), line_of("Drift length=1"),
                    beam_of(PROTONS, COUNT, NULL), &job));
  OK(sxl_job_track(KEEP(job), 1));
  ck_assert_uint_lt(cuda_mock.used_memory, 200 * (size_t)HELD);
  ck_assert_uint_gt(cuda_mock.bytes_to_device, 112 * (size_t)HELD);
  cuda_mock.bytes_to_device = 0;
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(cuda_mock.launches, 2);
  ck_assert_uint_lt(cuda_mock.bytes_to_device + cuda_mock.bytes_to_host, 1000);
}
