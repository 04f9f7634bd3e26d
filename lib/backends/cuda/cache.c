/* A file is named after its key, and holds a checksum of the key and the image, and the image. */
#include "config.h"

#include "backends/cuda/cache.h"
#include "base/hash.h"
#include "base/memory.h"

#include <dirent.h>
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
  const int release[] = {nvrtc->major, nvrtc->minor};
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

static bool find_file(uint64_t key, const char *ending, struct path *path) {
  const char *caches = folder_in("XDG_CACHE_HOME");
  const char *root = caches != NULL ? caches : folder_in("HOME");
  return root != NULL &&
         snprintf(path->text, sizeof path->text, "%s%s/sixlane/cuda/%016" PRIx64 SUFFIX "%s", root,
                  caches != NULL ? "" : "/.cache", key, ending) < (int)sizeof path->text;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static bool read_image(int file, uint64_t key, struct sxl_cu_image *image) {
  struct stat status;
  uint64_t checksum = 0;
  if (fstat(file, &status) != 0 || status.st_size <= (off_t)sizeof checksum ||
      status.st_size > SXL_CU_CACHE_BYTES) {
    return false;
  }
  image->bytes = (size_t)status.st_size - sizeof checksum;
  image->data = malloc(image->bytes);
  return image->data != NULL && read(file, &checksum, sizeof checksum) == sizeof checksum &&
         read(file, image->data, image->bytes) == (ssize_t)image->bytes &&
         checksum == checksum_of(key, image);
}

bool sxl_cu_cache_read(uint64_t key, struct sxl_cu_image *image) {
  struct path path;
  const int file =
      find_file(key, "", &path) ? open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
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

static void trim_folder_of(struct path *file) {
  *strrchr(file->text, '/') = '\0';
  DIR *folder = opendir(file->text);
  if (folder != NULL) {
    while (remove_oldest(folder)) {
    }
    (void)closedir(folder);
  }
}

/* ---- Writing -------------------------------------------------------------------------------- */

static void make_folders_of(struct path *file) {
  for (char *slash = strchr(file->text + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    (void)mkdir(file->text, S_IRWXU);
    *slash = '/';
  }
}

/* The file is renamed into place, so that other processes see all of it or none. */
void sxl_cu_cache_write(uint64_t key, const struct sxl_cu_image *image) {
  struct path path;
  struct path part;
  if (!find_file(key, "", &path) || !find_file(key, ".XXXXXX", &part)) {
    return;
  }
  make_folders_of(&path);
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
  trim_folder_of(&path);
}
