#include "config.h"

#include "io/files.h"

#include "base/memory_limit.h"
#include "io/substring.h"
#include "io/suffixes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 32768 };

enum { MOST_LINKS = 40 };

struct sxl_output {
  gzFile file;
};

static int32_t fail_system(const char *action) {
  /* glibc's and musl's strerror() are safe in threads. NOLINTNEXTLINE(concurrency-mt-unsafe) */
  const char *reason = strerror(errno);
  return SXL_FAIL(errno == ENOMEM ? SXL_ERROR_MEMORY : SXL_ERROR_FILE, "cannot %s: %s", action,
                  reason);
}

static int32_t check_zlib(int code, const char *action) {
  if (code == Z_OK) {
    return SXL_OK;
  }
  if (code == Z_ERRNO || code == Z_MEM_ERROR) {
    return fail_system(action);
  }
  return SXL_FAIL(SXL_ERROR_FORMAT, "its compressed data is %s",
                  code == Z_BUF_ERROR ? "truncated" : "damaged");
}

static int32_t check_length(int64_t length, int64_t most) {
  SXL_CHECK(length <= most, SXL_ERROR_UNSUPPORTED,
            "it holds more than %" PRId64 " bytes of text, which is the limit", most);
  return sxl_check_memory("its text", (double)length, sxl_host_memory() / 2);
}

static int32_t append_chunk(struct sxl_text *text, const char *chunk, size_t count) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  const bool marked = text->length == 0 && count >= 3 && memcmp(chunk, byte_order_mark, 3) == 0;
  const size_t skipped = marked ? 3 : 0;
  const size_t length = strnlen(chunk, count);
  sxl_text_append_bytes(text, chunk + skipped, length - skipped);
  SXL_TRY(text->status);
  SXL_CHECK(length == count, SXL_ERROR_FORMAT,
            "it must be UTF-8 text, not UTF-16 or binary, but holds a zero byte");
  return SXL_OK;
}

static int32_t read_chunks(gzFile file, int64_t most, struct sxl_text *text) {
  char chunk[CHUNK_BYTES];
  sxl_text_append_bytes(text, "", 0);
  SXL_TRY(text->status);
  for (int count = gzread(file, chunk, sizeof chunk); count > 0;
       count = gzread(file, chunk, sizeof chunk)) {
    SXL_TRY(append_chunk(text, chunk, (size_t)count));
    SXL_TRY(check_length(text->length, most));
  }
  int code = Z_OK;
  gzerror(file, &code);
  return check_zlib(code, "read it");
}

int32_t sxl_read_file(const char *path, int64_t most_bytes, struct sxl_text *text) {
  struct stat facts;
  const int64_t stored = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? facts.st_size : -1;
  SXL_TRY(check_length(stored, most_bytes));
  gzFile file = gzopen(path, "rbe");
  if (file == NULL) {
    return fail_system("open it");
  }
  const int32_t status = read_chunks(file, most_bytes, text);
  gzclose(file);
  if (status == SXL_ERROR_FORMAT) {
    sxl_blame_position(text->data, (size_t)text->length);
  }
  return status;
}

int32_t sxl_open_regular_file(const char *path, int *descriptor, int64_t *bytes) {
  /* Opening a pipe would otherwise wait for its writer. */
  const int opened = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (opened < 0) {
    return fail_system("open it");
  }
  struct stat facts;
  if (fstat(opened, &facts) != 0 || !S_ISREG(facts.st_mode)) {
    close(opened);
    return SXL_FAIL(SXL_ERROR_FILE, "it is not a regular file");
  }
  *descriptor = opened;
  *bytes = facts.st_size;
  return SXL_OK;
}

int32_t sxl_read_at(int descriptor, int64_t offset, void *bytes, int64_t count) {
  for (int64_t done = 0; done < count;) {
    const ssize_t part =
        pread(descriptor, (char *)bytes + done, (size_t)(count - done), offset + done);
    SXL_CHECK(part != 0, SXL_ERROR_FORMAT, "it is cut short");
    if (part < 0 && errno != EINTR) {
      return fail_system("read it");
    }
    done += part > 0 ? part : 0;
  }
  return SXL_OK;
}

int32_t sxl_write(struct sxl_output *output, const char *bytes, size_t count) {
  return gzfwrite(bytes, 1, count, output->file) == count ? SXL_OK : fail_system("write it");
}

struct writing {
  int32_t (*produce)(struct sxl_output *, void *context);
  void *context;
  bool compressed;
};

/* Writes the file, and closes the descriptor. */
static int32_t write_to(int descriptor, const struct writing *writing, bool durable) {
  struct sxl_output output = {gzdopen(descriptor, writing->compressed ? "wb" : "wbT")};
  if (output.file == NULL) {
    const int32_t status = fail_system("write it");
    close(descriptor);
    return status;
  }
  int32_t status = writing->produce(&output, writing->context);
  if (status == SXL_OK) {
    status = check_zlib(gzflush(output.file, Z_FINISH), "write it");
  }
  if (status == SXL_OK && durable && fsync(descriptor) != 0 && errno != EINVAL) {
    status = fail_system("write it");
  }
  const int closed = gzclose(output.file);
  return status != SXL_OK ? status : check_zlib(closed, "write it");
}

/* Makes a renaming outlast a loss of power, where the file system allows. The function overwrites
 * `path`. */
static void sync_folder(char *path) {
  char *slash = strrchr(path, '/');
  if (slash != NULL) {
    slash[1] = '\0';
  }
  const int descriptor = open(slash != NULL ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0) {
    (void)fsync(descriptor);
    close(descriptor);
  }
}

/* `old` describes the file that is there, if any. */
static int32_t replace(const char *path, const struct stat *old, const struct writing *writing,
                       struct sxl_text *temporary) {
  static atomic_uint serial;
  int descriptor = -1;
  do {
    temporary->length = 0;
    sxl_text_append(temporary, "%s.%ld-%u.part", path, (long)getpid(), serial++);
    SXL_TRY(temporary->status);
    descriptor = open(temporary->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) {
    return fail_system("create it");
  }
  if (old != NULL) {
    (void)fchmod(descriptor, old->st_mode & 0777);
  }
  int32_t status = write_to(descriptor, writing, true);
  if (status == SXL_OK && rename(temporary->data, path) != 0) {
    status = fail_system("replace it");
  }
  if (status != SXL_OK) {
    unlink(temporary->data);
  } else {
    sync_folder(temporary->data);
  }
  return status;
}

bool sxl_is_file_of(const char *path, int descriptor) {
  struct stat named;
  struct stat opened;
  return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* The descriptor that a link such as /dev/fd/1 stands for, or -1. */
static int descriptor_behind(const char *link, const char *base) {
  struct stat facts;
  struct stat folder;
  char *end = NULL;
  const long number = strtol(base, &end, 10);
  const bool is_of_process = *end == '\0' && number <= INT_MAX && lstat(link, &facts) == 0 &&
                             stat("/proc/self/fd", &folder) == 0 && facts.st_dev == folder.st_dev;
  return is_of_process && sxl_is_file_of(link, (int)number) ? (int)number : -1;
}

int32_t sxl_follow_links(const char *path, struct sxl_text *target, int *descriptor) {
  sxl_text_append_bytes(target, path, strlen(path));
  for (int links = 0; target->status == SXL_OK; ++links) {
    char next[PATH_MAX];
    const ssize_t length = readlink(target->data, next, sizeof next);
    if (length <= 0) {
      return SXL_OK;
    }
    const char *slash = strrchr(target->data, '/');
    const char *base = slash != NULL ? slash + 1 : target->data;
    if (descriptor != NULL && (*descriptor = descriptor_behind(target->data, base)) >= 0) {
      return SXL_OK;
    }
    SXL_CHECK(links < MOST_LINKS, SXL_ERROR_FILE, "its symbolic links lead in a circle");
    target->length = next[0] == '/' ? 0 : base - target->data;
    sxl_text_append_bytes(target, next, (size_t)length);
  }
  return target->status;
}

/* `stream` is the descriptor that the path stands for, or -1. */
static int32_t write_target(const char *path, int stream, const struct writing *writing) {
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  /* Opening a stream by its name would write over what its file holds. */
  if (stream >= 0 || (exists && !S_ISREG(old.st_mode))) {
    const int descriptor =
        stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
    return descriptor >= 0 ? write_to(descriptor, writing, false) : fail_system("open it");
  }
  if (exists && access(path, W_OK) != 0) {
    return fail_system("write it");
  }
  struct sxl_text temporary = {0};
  const int32_t status = replace(path, exists ? &old : NULL, writing, &temporary);
  free(temporary.data);
  return status;
}

/* Through a symbolic link, it is the target that is replaced. */
static int32_t write_file(const char *path, const struct writing writing) {
  struct sxl_text target = {0};
  int stream = -1;
  int32_t status = sxl_follow_links(path, &target, &stream);
  status = status == SXL_OK ? write_target(target.data, stream, &writing) : status;
  free(target.data);
  return status;
}

int32_t sxl_write_file(const char *path, const char *suffix,
                       int32_t (*produce)(struct sxl_output *, void *context), void *context) {
  SXL_TRY(sxl_check_suffix(path, suffix));
  const size_t length = strlen(path);
  const bool compressed = length > 3 && strcmp(path + length - 3, ".gz") == 0;
  return write_file(path, (struct writing){produce, context, compressed});
}

int32_t sxl_write_plain_file(const char *path,
                             int32_t (*produce)(struct sxl_output *, void *context),
                             void *context) {
  return write_file(path, (struct writing){produce, context, false});
}
