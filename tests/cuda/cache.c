/* The compiled kernels on disk. */
#include "config.h"

#include "backends/cuda/cache.h"
#include "cuda/loader.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each call has a controller of its own, which holds no kernel yet. */
static int builds_for(const char *elements) {
  const int before = cuda_mock.builds;
  OK(sxl_job_track(job_with(controller_for("cuda"), line_of("%s", elements)), 1));
  return cuda_mock.builds - before;
}

static const char drift[] = "Drift length=1";

static const char *only_file(void) {
  glob_t found;
  /* No other thread runs. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  EXPECT_EQUAL(glob(path_for("cache/sixlane/cuda/*"), 0, NULL, &found), 0);
  EXPECT_EQUAL((int64_t)found.gl_pathc, 1);
  const char *path = text_of("%s", found.gl_pathv[0]);
  globfree(&found);
  return path;
}

HOST_TEST(a_kernel_is_built_again_only_if_an_input_differs) {
  static const char *const lines[] = {drift, "Cavity voltage=1e6 frequency=1e8",
                                      "UserElement source=px+=1", "UserElement source=px+=2"};
  reset_cuda();
  for (int i = 0; i < 2 * COUNT_OF(lines); ++i) {
    EXPECT_EQUAL(builds_for(lines[i % COUNT_OF(lines)]), i < COUNT_OF(lines));
  }
  cuda_mock.nvrtc_minor = 1;
  EXPECT_EQUAL(builds_for(drift), 1);
  cuda_mock.capability = 80;
  EXPECT_EQUAL(builds_for(drift), 1);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQUAL(builds_for("UserElement source=#include<kick.h>"), 1);
  }
}

static void expect_one_rebuild(void) {
  EXPECT_EQUAL(builds_for(drift), 1);
  EXPECT_EQUAL(builds_for(drift), 0);
}

HOST_TEST(a_damaged_file_is_replaced) {
  reset_cuda();
  expect_one_rebuild();
  const char *path = only_file();
  struct stat status;
  EXPECT_EQUAL(stat(path, &status), 0);
  for (off_t at = 0; at < status.st_size; ++at) {
    context("byte %ld", (long)at);
    EXPECT_EQUAL(truncate(path, at), 0);
    expect_one_rebuild();
    char byte = 0;
    const int file = open(path, O_RDWR | O_CLOEXEC);
    EXPECT_EQUAL(pread(file, &byte, 1, at), 1);
    byte ^= 1;
    EXPECT_EQUAL(pwrite(file, &byte, 1, at), 1);
    close(file);
    expect_one_rebuild();
  }
  cuda_mock.refuses_next_image = true;
  expect_one_rebuild();
  ck_assert_str_eq(only_file(), path);
}

HOST_TEST(a_file_serves_only_its_own_key) {
  reset_cuda();
  expect_one_rebuild();
  const char *path = only_file();
  EXPECT_EQUAL(unlink(path), 0);
  EXPECT_EQUAL(builds_for("Cavity voltage=1e6 frequency=1e8"), 1);
  EXPECT_EQUAL(link(only_file(), path), 0);
  expect_one_rebuild();
}

HOST_TEST(a_cache_that_cannot_be_written_costs_only_time) {
  reset_cuda();
  write_file("cache", "a file in the place of the folder");
  EXPECT_EQUAL(builds_for(drift), 1);
  EXPECT_EQUAL(builds_for(drift), 1);
}

enum { OTHER_USER = 54321 };

HOST_TEST(a_file_that_others_could_have_written_is_replaced) {
  reset_cuda();
  expect_one_rebuild();
  const char *path = only_file();
  EXPECT_EQUAL(chmod(path, 0620), 0);
  expect_one_rebuild();
  EXPECT_EQUAL(chmod(path, 0602), 0);
  expect_one_rebuild();
  EXPECT_EQUAL(rename(path, path_for("elsewhere")), 0);
  EXPECT_EQUAL(symlink(path_for("elsewhere"), path), 0);
  expect_one_rebuild();
  if (chown(path, OTHER_USER, OTHER_USER) == 0) { /* Only root may give a file away. */
    expect_one_rebuild();
  }
}

HOST_TEST(a_folder_that_others_can_write_to_is_not_used) {
  reset_cuda();
  expect_one_rebuild();
  EXPECT_EQUAL(chmod(path_for("cache/sixlane/cuda"), 0777), 0);
  EXPECT_EQUAL(builds_for(drift), 1);
  EXPECT_EQUAL(builds_for("Cavity voltage=1e6 frequency=1e8"), 1);
  (void)only_file();
}

HOST_TEST(a_home_that_is_missing_or_another_users_is_left_alone) {
  reset_cuda();
  const char *home = path_for("home");
  /* No other thread runs. NOLINTBEGIN(concurrency-mt-unsafe) */
  setenv("XDG_CACHE_HOME", "", 1);
  setenv("HOME", home, 1);
  /* NOLINTEND(concurrency-mt-unsafe) */
  EXPECT_EQUAL(builds_for(drift), 1);
  EXPECT_EQUAL(access(home, F_OK), -1);
  EXPECT_EQUAL(mkdir(home, 0755), 0);
  if (chown(home, OTHER_USER, OTHER_USER) == 0) {
    EXPECT_EQUAL(builds_for(drift), 1);
    EXPECT_EQUAL(rmdir(home), 0);
    EXPECT_EQUAL(mkdir(home, 0755), 0);
  }
  expect_one_rebuild();
  struct stat status;
  EXPECT_EQUAL(stat(path_for("home/.cache/sixlane/cuda"), &status), 0);
  EXPECT_EQUAL(status.st_mode & 0777, 0700);
}

/* The file is sparse, and was last used `time` seconds into 1970. */
static const char *large_file(const char *name, time_t time) {
  const char *path = write_file(text_of("cache/sixlane/cuda/%s", name), "");
  EXPECT_EQUAL(truncate(path, SXL_CU_CACHE_BYTES / 2), 0);
  EXPECT_EQUAL(utimensat(AT_FDCWD, path, (struct timespec[]){{time, 0}, {time, 0}}, 0), 0);
  return path;
}

HOST_TEST(a_full_cache_loses_its_oldest_kernels_and_no_other_file) {
  reset_cuda();
  expect_one_rebuild();
  const char *foreign = large_file("notes.txt", 1);
  const char *oldest = large_file("0123456789abcdef.kernel", 2);
  const char *newer = large_file("1123456789abcdef.kernel", 3);
  EXPECT_EQUAL(builds_for("Cavity voltage=1e6 frequency=1e8"), 1);
  ck_assert(access(foreign, F_OK) == 0 && access(oldest, F_OK) != 0 && access(newer, F_OK) == 0);
  EXPECT_EQUAL(builds_for(drift), 0);
}
