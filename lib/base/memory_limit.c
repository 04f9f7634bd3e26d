#include "config.h"

#include "base/memory_limit.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

/* The text is empty if the file cannot be read. */
static void read_start(const char *path, char *text, size_t capacity) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  const ssize_t length = descriptor >= 0 ? read(descriptor, text, capacity - 1) : 0;
  text[length > 0 ? length : 0] = '\0';
  if (descriptor >= 0) {
    close(descriptor);
  }
}

/* A group is bound by the limits of all above it. The function cuts `group` down to the root. */
static int64_t limit_of_group(const char *mount, char *group, const char *file) {
  int64_t limit = INT64_MAX;
  for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
    *end = '\0';
    char path[2 * PATH_MAX];
    char text[32];
    (void)snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
    read_start(path, text, sizeof text);
    const int64_t bytes = strtoll(text, NULL, 10); /* "max" gives 0. */
    limit = bytes > 0 ? least(limit, bytes) : limit;
  }
  return limit;
}

/* Containers and batch systems put the process in a control group, of Linux's version 1 or 2. */
static int64_t limit_of_control_groups(void) {
  char text[PATH_MAX];
  read_start("/proc/self/cgroup", text, sizeof text);
  int64_t limit = INT64_MAX;
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
    char *group = strchr(line, '/');
    if (group != NULL && strncmp(line, "0::", strlen("0::")) == 0) {
      limit = least(limit, limit_of_group("/sys/fs/cgroup", group, "memory.max"));
    } else if (group != NULL && strstr(line, ":memory:") != NULL) {
      limit = least(limit, limit_of_group("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return limit;
}

int64_t sxl_host_memory(void) {
  static _Atomic int64_t granted;
  if (granted == 0) {
    granted =
        least((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit_of_control_groups());
  }
  struct rlimit cap;
  const bool is_capped = getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur < (rlim_t)granted;
  return is_capped ? (int64_t)cap.rlim_cur : granted;
}
