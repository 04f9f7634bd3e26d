/* Runs the host tests, and then the device tests on each back end. Check's own variables apply: a
 * suite (CK_RUN_SUITE) is named after its file, and a case (CK_RUN_CASE) after its back end. */
#include "support/support.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_TESTS = 4096 };

static struct {
  const TTest *test;
  enum scope scope;
} tests[MOST_TESTS];
static int test_count;

static char current_context[256];

void register_test(const TTest *test, enum scope scope) {
  if (test_count == MOST_TESTS) {
    abort();
  }
  tests[test_count].test = test;
  tests[test_count++].scope = scope;
}

void context(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(current_context, sizeof current_context, format, arguments);
  va_end(arguments);
}

/* Outside a test, and in a forked child, there is no runner to report to. */
static bool is_testing;

void fail_at(const char *file, int line, const char *format, ...) {
  char *message = NULL;
  FORMAT_INTO(message, format);
  if (current_context[0] != '\0') {
    message = text_of("%s: %s", current_context, message);
  }
  if (is_testing && !is_child) {
    _ck_assert_failed(file, line, "", "%.3000s", message);
  }
  (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
  _exit(EXIT_FAILURE);
}

/* Check skips the teardown of a test that failed, so this also runs before each test. */
static void clean_up(void) {
  current_context[0] = '\0';
  remove_files();
  release_kept();
  if (backend != NULL) {
    reset_backend(backend);
  }
}

static TCase *add_suite(SRunner *runner, const char *file, char *name, size_t capacity) {
  const char *slash = strrchr(file, '/');
  const char *base = slash != NULL ? slash + 1 : file;
  (void)snprintf(name, capacity, "%.*s", (int)strcspn(base, "."), base);
  Suite *suite = suite_create(name);
  TCase *tcase = tcase_create(backend != NULL ? backend->name : "host");
  tcase_add_checked_fixture(tcase, clean_up, clean_up);
  suite_add_tcase(suite, tcase);
  srunner_add_suite(runner, suite);
  return tcase;
}

struct tally {
  int run, failed;
};

static bool is_due(enum scope scope) {
  if (backend == NULL) {
    return scope == ON_HOST;
  }
  return scope == ON_EACH_BACKEND || scope == (backend->builds_kernels ? ON_GPU : ON_CPU) ||
         (scope == ON_OPENCL && backend->is_opencl);
}

static void run_tests(struct tally *tally) {
  static char suite_names[MOST_TESTS][32];
  SRunner *runner = srunner_create(NULL);
  const char *file = "";
  TCase *tcase = NULL;
  for (int i = 0; i < test_count; ++i) {
    if (!is_due(tests[i].scope)) {
      continue;
    }
    if (strcmp(file, tests[i].test->file) != 0) {
      file = tests[i].test->file;
      tcase = add_suite(runner, file, suite_names[i], sizeof suite_names[i]);
    }
    tcase_add_test(tcase, tests[i].test);
  }
  printf("\n== %s ==\n", backend != NULL ? backend->name : "host");
  /* An OpenCL driver does not survive fork(). */
  srunner_set_fork_status(runner, CK_NOFORK);
  is_testing = true;
  srunner_run_all(runner, CK_ENV);
  is_testing = false;
  clean_up();
  tally->run += srunner_ntests_run(runner);
  tally->failed += srunner_ntests_failed(runner);
  srunner_free(runner);
}

static bool has_device_tests(void) {
  bool found = false;
  for (int i = 0; i < test_count; ++i) {
    found |= tests[i].scope != ON_HOST;
  }
  return found;
}

int main(void) {
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  struct tally tally = {0, 0};
  run_tests(&tally);
  const struct backend *backends = NULL;
  const int count = has_device_tests() ? open_backends(&backends) : 0;
  for (int i = 0; i < count; ++i) {
    backend = &backends[i];
    run_tests(&tally);
  }
  close_backends();
  printf("\n%d tests run, %d failed\n", tally.run, tally.failed);
  return tally.run > 0 && tally.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
