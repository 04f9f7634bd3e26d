/* A file is named after its key, and holds a checksum of the key and the image, and the image. */
#include "config.h"

#include "backends/cuda/cache.h"
#include "base/hash.h"
#include "base/memory.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".kernel"

enum { KEY_DIGITS = 16 };

struct path {
  char text[PATH_MAX];
};

uint64_t sxl_cu_cache_key(const struct sxl_nvrtc *nvrtc, const struct sxl_nvrtc_input *input) {
  /* NVRTC does not tell its patch level, so its file's size and time stand for that. */
  Dl_info library;
  struct stat file = {0};
  if (dladdr(__extension__(void *) nvrtc->nvrtcVersion, &library) != 0) {
    (void)stat(library.dli_fname, &file);
  }
  const int64_t release[] = {nvrtc->major, nvrtc->minor, file.st_size, file.st_mtime};
  const uint64_t hash = sxl_hash_bytes(SXL_EMPTY_HASH, release, sizeof release);
  return sxl_hash_text(sxl_hash_text(hash, input->options.data), input->source.data);
}

static uint64_t checksum_of(uint64_t key, const struct sxl_cu_image *image) {
  return sxl_hash_bytes(key, image->data, image->bytes);
}

/* The XDG specification has a relative path ignored. */
static const char *folder_in(const char *variable) {
  /* The library never changes the environment. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *value = getenv(variable);
  return value != NULL && *value == '/' ? value : NULL;
}

/* A home that is missing must not be made. Nor must sudo leave root's folders in a user's home. */
static const char *find_home(void) {
  const char *home = folder_in("HOME");
  struct stat status;
  const bool is_fit = home != NULL && stat(home, &status) == 0 &&
                      (status.st_uid == geteuid() || status.st_uid == 0);
  return is_fit ? home : NULL;
}

static bool find_folder(struct path *folder) {
  const char *caches = folder_in("XDG_CACHE_HOME");
  const char *root = caches != NULL ? caches : find_home();
  return root != NULL && snprintf(folder->text, sizeof folder->text, "%s%s/sixlane/cuda/", root,
                                  caches != NULL ? "" : "/.cache") < (int)sizeof folder->text;
}

static bool find_file(const struct path *folder, uint64_t key, const char *ending,
                      struct path *file) {
  return snprintf(file->text, sizeof file->text, "%s%016" PRIx64 SUFFIX "%s", folder->text, key,
                  ending) < (int)sizeof file->text;
}

/* A kernel is code that we run, and anybody can compute its checksum. */
static bool is_private(const struct stat *status) {
  return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

static bool is_private_folder(const struct path *folder) {
  struct stat status;
  return stat(folder->text, &status) == 0 && is_private(&status);
}

/* ---- Reading -------------------------------------------------------------------------------- */

static bool read_image(int file, uint64_t key, struct sxl_cu_image *image) {
  struct stat status;
  uint64_t checksum = 0;
  if (fstat(file, &status) != 0 || !is_private(&status) ||
      status.st_size <= (off_t)sizeof checksum || status.st_size > SXL_CU_CACHE_BYTES) {
    return false;
  }
  image->bytes = (size_t)status.st_size - sizeof checksum;
  image->data = malloc(image->bytes);
  return image->data != NULL && read(file, &checksum, sizeof checksum) == sizeof checksum &&
         read(file, image->data, image->bytes) == (ssize_t)image->bytes &&
         checksum == checksum_of(key, image);
}

bool sxl_cu_cache_read(uint64_t key, struct sxl_cu_image *image) {
  struct path folder;
  struct path path;
  if (!find_folder(&folder) || !is_private_folder(&folder) || !find_file(&folder, key, "", &path)) {
    return false;
  }
  const int file = open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0) {
    return false;
  }
  const bool is_sound = read_image(file, key, image);
  (void)futimens(file, NULL); /* The time of a file is that of its last use. */
  (void)close(file);
  return is_sound;
}

/* ---- Keeping to the size -------------------------------------------------------------------- */

/* Files that a killed process left half written count too. */
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
         strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

/* Returns false once the folder is small enough, or nothing more can be done. */
static bool remove_oldest(DIR *folder) {
  char oldest[NAME_MAX + 1] = "";
  time_t oldest_time = 0;
  int64_t bytes = 0;
  rewinddir(folder);
  /* No other thread has this stream. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  for (const struct dirent *entry = NULL; (entry = readdir(folder)) != NULL;) {
    struct stat status;
    if (is_ours(entry->d_name) && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0) {
      bytes += status.st_size;
      if (*oldest == '\0' || status.st_mtime < oldest_time) {
        (void)snprintf(oldest, sizeof oldest, "%s", entry->d_name);
        oldest_time = status.st_mtime;
      }
    }
  }
  return bytes > SXL_CU_CACHE_BYTES && unlinkat(dirfd(folder), oldest, 0) == 0;
}

static void trim(const struct path *path) {
  DIR *folder = opendir(path->text);
  if (folder != NULL) {
    while (remove_oldest(folder)) {
    }
    (void)closedir(folder);
  }
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* Returns whether the folder is fit for use. */
static bool make_folder(struct path *path) {
  for (char *slash = strchr(path->text + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    (void)mkdir(path->text, S_IRWXU);
    *slash = '/';
  }
  return is_private_folder(path);
}

/* The file is renamed into place, so that other processes see all of it or none. */
void sxl_cu_cache_write(uint64_t key, const struct sxl_cu_image *image) {
  struct path folder;
  struct path path;
  struct path part;
  if (!find_folder(&folder) || !find_file(&folder, key, "", &path) ||
      !find_file(&folder, key, ".XXXXXX", &part) || !make_folder(&folder)) {
    return;
  }
  const int file = mkostemp(part.text, O_CLOEXEC);
  if (file < 0) {
    return;
  }
  const uint64_t checksum = checksum_of(key, image);
  const bool is_whole = write(file, &checksum, sizeof checksum) == sizeof checksum &&
                        write(file, image->data, image->bytes) == (ssize_t)image->bytes;
  if (close(file) != 0 || !is_whole || rename(part.text, path.text) != 0) {
    (void)unlink(part.text);
  }
  trim(&folder);
}
