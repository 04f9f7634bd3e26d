#include "support/support.h"

#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool is_child;

static char *folder;
static char cache[PATH_MAX];

static char *make_folder(void) {
  /* No other thread changes the environment. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *base = getenv("TMPDIR");
  char *made = mkdtemp(text_of("%s/sixlane-test-XXXXXX", base != NULL ? base : "/tmp"));
  if (made == NULL) {
    FAIL("cannot make a temporary folder");
  }
  return made;
}

const char *path_for(const char *name) {
  if (folder == NULL) {
    folder = make_folder();
  }
  return text_of("%s/%s", folder, name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  (void)remove(path);
  return 0;
}

static void remove_folder(const char *path) {
  enum { OPEN_FOLDERS = 8 };
  /* It changes no working directory. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void use_temporary_cache(void) {
  /* No other thread uses the environment. NOLINTBEGIN(concurrency-mt-unsafe) */
  if (getenv("XDG_CACHE_HOME") == NULL) {
    (void)snprintf(cache, sizeof cache, "%s", make_folder());
    setenv("XDG_CACHE_HOME", cache, 1);
  }
  /* NOLINTEND(concurrency-mt-unsafe) */
}

void remove_temporary_cache(void) {
  if (*cache != '\0') {
    remove_folder(cache);
  }
}

void remove_files(void) {
  if (folder != NULL) {
    remove_folder(folder);
  }
  folder = NULL;
}

const char *write_file(const char *name, const char *text) {
  const char *path = path_for(name);
  FILE *file = fopen(path, "wb");
  if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0) {
    FAIL("cannot write %s", path);
  }
  return path;
}

char *read_file(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
  if (file == NULL) {
    FAIL("cannot open %s", path);
  }
  char *text = scratch(status.st_size + 1, 1);
  const size_t count = fread(text, 1, (size_t)status.st_size, file);
  if (fclose(file) != 0 || count != (size_t)status.st_size) {
    FAIL("cannot read %s", path);
  }
  return text;
}

extern void __sanitizer_print_stack_trace(void) __attribute__((weak));

bool skips_under_sanitizer(const char *test) {
  if (__sanitizer_print_stack_trace == NULL) {
    return false;
  }
  printf("SKIP %s: it cannot run under a sanitizer\n", test);
  return true;
}

int wait_status_of_child(void (*body)(void *), void *argument) {
  enum { SECONDS_BEFORE_IT_HAS_HUNG = 120 };
  const pid_t child = fork();
  if (child == 0) {
    is_child = true;
    (void)signal(SIGALRM, SIG_DFL); /* Check's handler would kill the whole process group. */
    alarm(SECONDS_BEFORE_IT_HAS_HUNG);
    body(argument);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

void run_in_child(void (*body)(void *), void *argument) {
  const int status = wait_status_of_child(body, argument);
  if (status != 0) {
    FAIL("the forked child failed, with the wait status %#x", (unsigned)status);
  }
}
