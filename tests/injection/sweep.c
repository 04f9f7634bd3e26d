#include "injection/sweep.h"

#include "injection/layer.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_RESULTS = 32 };

static const char old_content[] = "what was there before";

bool is_job_undefined;

static struct {
  sxl_table *table;
  sxl_particles *beam;
  char *text;
} results[MOST_RESULTS];
static int result_count;
static bool is_reference;

/* The fault is over once the attempt in which it fell has ended. */
static bool is_over, has_asked_again;

void begin_attempt(void) {
  injector.lasts &= !is_over;
  watch_this_thread(true);
}

bool end_attempt(struct site site, const char *call, int32_t status) {
  static const int32_t statuses[] = {
      [MEMORY] = SXL_ERROR_MEMORY, [DEVICE] = SXL_ERROR_MEMORY, [DISK] = SXL_ERROR_FILE};
  static const char *const causes[] = {
      [MEMORY] = "memory", [DEVICE] = "CL_", [DISK] = "No space left"};
  watch_this_thread(false);
  const bool was_hit = injector.has_failed && !is_over;
  is_over = injector.has_failed;
  has_asked_again |= was_hit && injector.countdown < 0;
  if (injector.is_overdrawn) {
    fail_at(site.file, site.line, "%s let a library take memory that may not be there", call);
  }
  if (status == SXL_OK || is_job_undefined) {
    return false;
  }
  if (!was_hit) {
    require_success(site.file, site.line, call, status);
  }
  const bool is_broken = injector.resource == DEVICE && injector.lasts;
  expect_error(site, call, status, is_broken ? SXL_ERROR_DEVICE : statuses[injector.resource],
               (const char *const[]){causes[injector.resource], NULL});
  is_job_undefined = strstr(sxl_error_message(), "undefined") != NULL;
  return true;
}

void expect_recovery(const char *call, int32_t status) {
  if (status != SXL_OK && !is_job_undefined) {
    FAIL("the second %s gave %s: %s", call, sxl_status_name(status), sxl_error_message());
  }
}

void write_old_file(const char *path) {
  write_file(strrchr(path, '/') + 1, old_content);
}

void expect_old_file(const char *path) {
  glob_t parts;
  if (strcmp(read_file(path), old_content) != 0) {
    FAIL("%s is damaged", path);
  }
  /* No other thread runs. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  EXPECT_EQUAL(glob(text_of("%s?*", path), 0, NULL, &parts), GLOB_NOMATCH);
  globfree(&parts);
}

void expect_table(sxl_table *table) {
  sxl_table **expected = &results[result_count++].table;
  if (is_reference) {
    *expected = table;
    return;
  }
  KEEP(table);
  if (!is_job_undefined) {
    EXPECT_SAME_TABLE(table, *expected);
  }
}

void expect_beam(sxl_particles *beam) {
  sxl_particles **expected = &results[result_count++].beam;
  KEEP(beam);
  if (is_reference) {
    OK(sxl_particles_copy(beam, expected));
  } else if (!is_job_undefined) {
    EXPECT_SAME_BEAM(beam, *expected);
  }
}

void expect_text(const char *text) {
  char **expected = &results[result_count++].text;
  if (is_reference) {
    *expected = strdup(text);
  } else if (!is_job_undefined && strcmp(text, *expected) != 0) {
    FAIL("the text is not the usual one: %s", text);
  }
}

static void release_results(void) {
  for (int i = 0; i < MOST_RESULTS; ++i) {
    sxl_table_release(results[i].table);
    sxl_particles_release(results[i].beam);
    free(results[i].text);
  }
  memset(results, 0, sizeof results);
}

static int first_free_descriptor(void) {
  const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
  close(descriptor);
  return descriptor;
}

static void take(void (*path)(sxl_controller *), sxl_controller *controller, long fault,
                 bool lasts) {
  injector.countdown = fault;
  injector.lasts = lasts;
  injector.has_failed = injector.is_overdrawn = is_over = has_asked_again = is_job_undefined =
      false;
  result_count = 0;
  path(controller);
  remove_files();
  release_kept();
}

struct tally sweep(const char *name, void (*path)(sxl_controller *controller),
                   enum resource resource, sxl_controller *controller) {
  static const char *const resources[] = {
      [MEMORY] = "allocation", [DEVICE] = "OpenCL call", [DISK] = "write"};
  release_results();
  injector.resource = resource;
  context("%s, with no fault", name);
  forget_blocks();
  is_reference = true;
  take(path, controller, 0, false);
  is_reference = false;

  /* The first pass has filled the device's caches. */
  long cached_blocks = injector.live_blocks;
  const long references = layer.references;
  const int descriptor = first_free_descriptor();
  struct tally tally = {0, 0};
  for (long fault = 1; fault == 1 || injector.has_failed; ++fault) {
    /* It matters whether a fault lasts only if the call asks again, or if it changes the error. */
    for (int lasts = 0; lasts == 0 || (lasts == 1 && (has_asked_again || resource == DEVICE));
         ++lasts) {
      context("%s, %s %ld%s", name, resources[resource], fault, lasts ? " and the rest" : "");
      take(path, controller, fault, lasts);
      if (injector.live_blocks > cached_blocks) {
        /* A cache may have grown, but a leak comes again. */
        cached_blocks = injector.live_blocks;
        take(path, controller, fault, lasts);
      }
      if (injector.live_blocks > cached_blocks) {
        FAIL("it leaks %ld blocks", injector.live_blocks - cached_blocks);
      }
      EXPECT_EQUAL(layer.references, references);
      EXPECT_EQUAL(first_free_descriptor(), descriptor);
      tally.faults += injector.has_failed;
      tally.undefined_jobs += is_job_undefined;
    }
  }
  release_results();
  printf("%s: %ld %ss failed, and %ld left a job undefined\n", name, tally.faults,
         resources[resource], tally.undefined_jobs);
  ck_assert_int_gt(tally.faults, 0);
  return tally;
}
