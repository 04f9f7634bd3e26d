#include "config.h"

#include "io/checkpoint/container.h"

#include "base/hash.h"
#include "base/memory.h"
#include "io/files.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FORMAT_VERSION = 1, WORD = 8, CHUNK_WORDS = 4096, LONGEST_NAME = 255, OPTIONAL = 1 };

/* As in PNG, the odd bytes reveal a transfer in text mode. */
static const char signature[WORD] = {'\x89', 'S', 'X', 'L', '\r', '\n', '\x1a', '\n'};

/* The words before each section's name. The mark of the end has zeros in all of them. */
enum { HEAD_NAME_BYTES, HEAD_TYPE, HEAD_FLAGS, HEAD_COUNT, HEAD_WORDS };

struct section {
  char *name;
  int64_t type, count, offset;
  bool is_known; /* The section was read, or is optional. */
};

struct sxl_container {
  int32_t status;
  struct sxl_text path; /* The folder, and after it the name that was last asked for. */
  int64_t folder_bytes;

  /* For writing. Without an output, only the digest is made. */
  struct sxl_output *output;
  uLong checksum;
  uint64_t digest;
  bool optional;

  bool reading;
  int descriptor;
  int64_t bytes;
  struct section *sections; /* In order of name. */
  int64_t count, capacity;
};

/* Between the host's order of bytes and the file's, either way. */
static uint64_t little_endian(uint64_t word) {
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

static int64_t padded(int64_t bytes) {
  return (bytes + WORD - 1) / WORD * WORD;
}

static int64_t at_most(int64_t count, int64_t most) {
  return count < most ? count : most;
}

/* ---- Names ---------------------------------------------------------------------------------- */

bool sxl_container_is_reading(const struct sxl_container *file) {
  return file->reading;
}

int32_t sxl_container_status(const struct sxl_container *file) {
  return file->status != SXL_OK ? file->status : file->path.status;
}

static int32_t set_path(struct sxl_container *file, const char *name) {
  SXL_TRY(file->status);
  file->path.length = file->folder_bytes;
  sxl_text_append_bytes(&file->path, name, strlen(name));
  return file->path.status;
}

void sxl_container_enter(struct sxl_container *file, const char *name, int64_t number) {
  if (set_path(file, name) == SXL_OK) {
    if (number >= 0) {
      sxl_text_append(&file->path, ".%" PRId64, number);
    }
    sxl_text_append_bytes(&file->path, "/", 1);
    file->folder_bytes = file->path.length;
  }
}

void sxl_container_leave(struct sxl_container *file) {
  if (sxl_container_status(file) == SXL_OK) {
    do {
      --file->folder_bytes;
    } while (file->folder_bytes > 0 && file->path.data[file->folder_bytes - 1] != '/');
  }
}

/* ---- Writing -------------------------------------------------------------------------------- */

static int32_t put_bytes(struct sxl_container *file, const void *bytes, int64_t count) {
  if (file->output != NULL) {
    file->checksum = crc32_z(file->checksum, bytes, (size_t)count);
    return sxl_write(file->output, bytes, (size_t)count);
  }
  if (!file->optional) {
    file->digest = sxl_hash_bytes(file->digest, bytes, (size_t)count);
  }
  return SXL_OK;
}

static int32_t put_padded(struct sxl_container *file, const char *bytes, int64_t count) {
  static const char zeros[WORD];
  SXL_TRY(put_bytes(file, bytes, count));
  return put_bytes(file, zeros, padded(count) - count);
}

static int32_t put_words(struct sxl_container *file, const void *values, int64_t count,
                         size_t stride) {
  uint64_t chunk[CHUNK_WORDS];
  for (int64_t done = 0; done < count; done += CHUNK_WORDS) {
    const int64_t part = at_most(count - done, CHUNK_WORDS);
    for (int64_t i = 0; i < part; ++i) {
      memcpy(&chunk[i], (const char *)values + (size_t)(done + i) * stride, WORD);
      chunk[i] = little_endian(chunk[i]);
    }
    SXL_TRY(put_bytes(file, chunk, part * WORD));
  }
  return SXL_OK;
}

static int32_t put_section(struct sxl_container *file, const char *name, int32_t type,
                           const void *values, int64_t count, size_t stride) {
  SXL_TRY(set_path(file, name));
  const int64_t head[HEAD_WORDS] = {file->path.length, type, file->optional ? OPTIONAL : 0, count};
  SXL_TRY(put_words(file, head, HEAD_WORDS, WORD));
  SXL_TRY(put_padded(file, file->path.data, file->path.length));
  return type == SXL_TEXT ? put_padded(file, values, count)
                          : put_words(file, values, count, stride);
}

int32_t sxl_container_put_string(struct sxl_container *file, const char *name, const char *string) {
  return file->status = put_section(file, name, SXL_TEXT, string, (int64_t)strlen(string), 1);
}

bool sxl_container_skips(const struct sxl_container *file) {
  return file->optional && file->output == NULL && !sxl_container_is_reading(file);
}

void sxl_container_mark_optional(struct sxl_container *file, bool optional) {
  file->optional = optional;
}

struct task {
  const char *kind;
  sxl_container_walk walk;
  void *context;
};

static int32_t put_all(struct sxl_container *file, const struct task *task) {
  SXL_TRY(put_bytes(file, signature, WORD));
  SXL_TRY(put_words(file, &(int64_t){FORMAT_VERSION}, 1, WORD));
  sxl_container_put_string(file, "kind", task->kind);
  sxl_container_put_string(file, "release", sxl_version());
  SXL_TRY(task->walk(file, task->context));
  SXL_TRY(sxl_container_status(file));
  SXL_TRY(put_words(file, (int64_t[HEAD_WORDS]){0}, HEAD_WORDS, WORD));
  return put_words(file, &(uint64_t){file->checksum}, 1, WORD);
}

static int32_t produce(struct sxl_output *output, void *task) {
  struct sxl_container file = {.output = output};
  const int32_t status = put_all(&file, task);
  free(file.path.data);
  return status;
}

int32_t sxl_container_write(const char *path, const char *kind, sxl_container_walk walk,
                            void *context) {
  return sxl_blame_file(path,
                        sxl_write_plain_file(path, produce, &(struct task){kind, walk, context}));
}

int32_t sxl_container_digest(sxl_container_walk walk, void *context, int64_t *digest) {
  struct sxl_container file = {.digest = SXL_EMPTY_HASH};
  const int32_t status = walk(&file, context);
  free(file.path.data);
  SXL_TRY(status);
  *digest = (int64_t)file.digest;
  return sxl_container_status(&file);
}

/* ---- Reading -------------------------------------------------------------------------------- */

static int32_t get_words(const struct sxl_container *file, int64_t offset, void *values,
                         int64_t count, size_t stride) {
  uint64_t chunk[CHUNK_WORDS];
  for (int64_t done = 0; done < count; done += CHUNK_WORDS) {
    const int64_t part = at_most(count - done, CHUNK_WORDS);
    SXL_TRY(sxl_read_at(file->descriptor, offset + done * WORD, chunk, part * WORD));
    for (int64_t i = 0; i < part; ++i) {
      chunk[i] = little_endian(chunk[i]);
      memcpy((char *)values + (size_t)(done + i) * stride, &chunk[i], WORD);
    }
  }
  return SXL_OK;
}

static int32_t check_start(const struct sxl_container *file, const char *kind) {
  /* Users know these two by what they hold, and the others as checkpoints. */
  const bool is_saved_object = strcmp(kind, "line") == 0 || strcmp(kind, "Taylor map") == 0;
  char start[WORD];
  const int64_t count = at_most(file->bytes, WORD);
  SXL_TRY(sxl_read_at(file->descriptor, 0, start, count));
  SXL_CHECK(memcmp(start, signature, (size_t)count) == 0, SXL_ERROR_FORMAT,
            "it is not a %s of sixlane", is_saved_object ? kind : "checkpoint");
  int64_t version = 0;
  SXL_TRY(get_words(file, WORD, &version, 1, WORD));
  SXL_CHECK(version >= 1, SXL_ERROR_FORMAT, "it is damaged: its version is %" PRId64, version);
  SXL_CHECK(version <= FORMAT_VERSION, SXL_ERROR_UNSUPPORTED,
            "its format has version %" PRId64 ", but sixlane %s reads only up to %d; it comes from "
            "a newer release, or is damaged",
            version, sxl_version(), FORMAT_VERSION);
  return SXL_OK;
}

static int32_t check_sum(const struct sxl_container *file) {
  unsigned char chunk[CHUNK_WORDS * WORD];
  const int64_t end = file->bytes - WORD;
  uLong checksum = 0;
  for (int64_t done = 0; done < end; done += (int64_t)sizeof chunk) {
    const int64_t part = at_most(end - done, sizeof chunk);
    SXL_TRY(sxl_read_at(file->descriptor, done, chunk, part));
    checksum = crc32_z(checksum, chunk, (size_t)part);
  }
  uint64_t stated = 0;
  SXL_TRY(get_words(file, end, &stated, 1, WORD));
  SXL_CHECK(stated == checksum, SXL_ERROR_FORMAT,
            "it is damaged or cut short: its checksum is wrong");
  return SXL_OK;
}

/* Moves `offset` from the section's name to the next head. */
static int32_t list_section(struct sxl_container *file, const int64_t *head, int64_t *offset) {
  const int64_t name_bytes = head[HEAD_NAME_BYTES];
  const int64_t value_bytes = head[HEAD_TYPE] == SXL_TEXT ? 1 : WORD;
  SXL_CHECK(name_bytes > 0 && name_bytes <= LONGEST_NAME && head[HEAD_COUNT] >= 0 &&
                head[HEAD_COUNT] <= (file->bytes - *offset) / value_bytes,
            SXL_ERROR_FORMAT, "it is damaged: the section at byte %" PRId64 " has no valid size",
            *offset);
  SXL_RESERVE(file->sections, file->capacity, file->count + 1);
  char *name = NULL;
  SXL_NEW(name, name_bytes + 1);
  const int64_t start = *offset;
  file->sections[file->count++] =
      (struct section){name, head[HEAD_TYPE], head[HEAD_COUNT], start + padded(name_bytes),
                       (head[HEAD_FLAGS] & OPTIONAL) != 0};
  *offset += padded(name_bytes) + padded(head[HEAD_COUNT] * value_bytes);
  SXL_TRY(sxl_read_at(file->descriptor, start, name, name_bytes));
  for (int64_t i = 0; i < name_bytes; ++i) {
    SXL_CHECK(name[i] > ' ' && name[i] <= '~', SXL_ERROR_FORMAT,
              "it is damaged: the section at byte %" PRId64 " has no valid name", start);
  }
  return SXL_OK;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const struct section *)left)->name, ((const struct section *)right)->name);
}

static int32_t list_sections(struct sxl_container *file) {
  int64_t offset = 2 * (int64_t)WORD;
  for (;;) {
    int64_t head[HEAD_WORDS];
    SXL_TRY(get_words(file, offset, head, HEAD_WORDS, WORD));
    offset += (int64_t)sizeof head;
    if (head[HEAD_NAME_BYTES] == 0) {
      break;
    }
    SXL_TRY(list_section(file, head, &offset));
  }
  SXL_CHECK(offset + WORD == file->bytes && file->count > 0, SXL_ERROR_FORMAT,
            "it is damaged: its sections do not fill it");
  qsort(file->sections, (size_t)file->count, sizeof *file->sections, compare_names);
  for (int64_t i = 1; i < file->count; ++i) {
    SXL_CHECK(compare_names(&file->sections[i - 1], &file->sections[i]) != 0, SXL_ERROR_FORMAT,
              "it is damaged: it has the section '%s' twice", file->sections[i].name);
  }
  return SXL_OK;
}

/* The first section whose name does not sort before the current path, or NULL. */
static struct section *seek(const struct sxl_container *file) {
  int64_t low = 0;
  for (int64_t high = file->count; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (strcmp(file->sections[middle].name, file->path.data) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < file->count ? &file->sections[low] : NULL;
}

bool sxl_container_has(struct sxl_container *file, const char *name) {
  if (set_path(file, name) != SXL_OK) {
    return false;
  }
  const struct section *section = seek(file);
  if (section != NULL && strcmp(section->name, file->path.data) == 0) {
    return true;
  }
  sxl_text_append_bytes(&file->path, "/", 1);
  section = seek(file);
  return section != NULL && strncmp(section->name, file->path.data, (size_t)file->path.length) == 0;
}

/* A `type` of 0 stands for any. */
static int32_t find(struct sxl_container *file, const char *name, int32_t type,
                    struct section **found) {
  SXL_TRY(set_path(file, name));
  struct section *section = seek(file);
  SXL_CHECK(section != NULL && strcmp(section->name, file->path.data) == 0, SXL_ERROR_FORMAT,
            "it lacks the section '%s'", file->path.data);
  SXL_CHECK(type == 0 || section->type == type, SXL_ERROR_FORMAT,
            "the section '%s' holds the wrong type of value", section->name);
  *found = section;
  return SXL_OK;
}

int32_t sxl_container_count(struct sxl_container *file, const char *name, int64_t *count) {
  struct section *section = NULL;
  SXL_TRY(file->status = find(file, name, 0, &section));
  *count = section->count;
  return SXL_OK;
}

static int32_t get_section(struct sxl_container *file, const char *name, int32_t type, void *values,
                           int64_t count, size_t stride) {
  struct section *section = NULL;
  SXL_TRY(find(file, name, type, &section));
  SXL_CHECK(section->count == count, SXL_ERROR_FORMAT,
            "the section '%s' has %" PRId64 " values, but should have %" PRId64, section->name,
            section->count, count);
  section->is_known = true;
  return get_words(file, section->offset, values, count, stride);
}

static int32_t get_text(struct sxl_container *file, const char *name, struct sxl_text *text) {
  struct section *section = NULL;
  SXL_TRY(find(file, name, SXL_TEXT, &section));
  section->is_known = true;
  SXL_NEW(text->data, section->count + 1);
  text->length = section->count;
  text->capacity = section->count + 1;
  return sxl_read_at(file->descriptor, section->offset, text->data, section->count);
}

static int32_t get_contents(struct sxl_container *file, const struct task *task, const char *kind,
                            const char *release) {
  SXL_CHECK(strcmp(kind, task->kind) == 0, SXL_ERROR_FORMAT,
            "it is the checkpoint of a %.40s, not of a %s", kind, task->kind);
  SXL_TRY(sxl_as_format_error(task->walk(file, task->context)));
  SXL_TRY(sxl_container_status(file));
  for (int64_t i = 0; i < file->count; ++i) {
    SXL_CHECK(file->sections[i].is_known, SXL_ERROR_UNSUPPORTED,
              "sixlane %s does not know its section '%s'; sixlane %.40s wrote it", sxl_version(),
              file->sections[i].name, release);
  }
  return SXL_OK;
}

static int32_t get_all(struct sxl_container *file, const struct task *task) {
  SXL_TRY(check_start(file, task->kind));
  SXL_TRY(check_sum(file));
  SXL_TRY(list_sections(file));
  struct sxl_text kind = {0};
  struct sxl_text release = {0};
  sxl_container_text(file, "kind", &kind);
  int32_t status = sxl_container_text(file, "release", &release);
  if (status == SXL_OK) {
    status = get_contents(file, task, sxl_text_string(&kind), sxl_text_string(&release));
  }
  free(kind.data);
  free(release.data);
  return status;
}

int32_t sxl_container_read(const char *path, const char *kind, sxl_container_walk walk,
                           void *context) {
  struct sxl_container file = {.reading = true};
  SXL_TRY(sxl_blame_file(path, sxl_open_regular_file(path, &file.descriptor, &file.bytes)));
  const int32_t status = get_all(&file, &(struct task){kind, walk, context});
  close(file.descriptor);
  for (int64_t i = 0; i < file.count; ++i) {
    free(file.sections[i].name);
  }
  free(file.sections);
  free(file.path.data);
  return sxl_blame_file(path, status);
}

/* ---- Both ways ------------------------------------------------------------------------------ */

int32_t sxl_container_words(struct sxl_container *file, const char *name, int32_t type,
                            void *values, int64_t count, size_t stride) {
  return file->status = file->reading ? get_section(file, name, type, values, count, stride)
                                      : put_section(file, name, type, values, count, stride);
}

static int32_t check_range(struct sxl_container *file, int64_t value, int64_t least, int64_t most) {
  if (file->reading && (value < least || value > most)) {
    file->status =
        SXL_FAIL(SXL_ERROR_FORMAT, "'%s' is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                 file->path.data, value, least, most);
  }
  return file->status;
}

int32_t sxl_container_integer(struct sxl_container *file, const char *name, int64_t *value,
                              int64_t least, int64_t most) {
  int64_t moved = *value;
  SXL_TRY(sxl_container_integers(file, name, &moved, 1));
  SXL_TRY(check_range(file, moved, least, most));
  *value = moved;
  return SXL_OK;
}

int32_t sxl_container_tallies(struct sxl_container *file, const char *name, int64_t *values,
                              int64_t count) {
  SXL_TRY(sxl_container_integers(file, name, values, count));
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(check_range(file, values[i], 0, INT64_C(1) << 62));
  }
  return SXL_OK;
}

int32_t sxl_container_text(struct sxl_container *file, const char *name, struct sxl_text *text) {
  if (file->status == SXL_OK) {
    file->status = text->status;
  }
  return file->status = file->reading ? get_text(file, name, text)
                                      : put_section(file, name, SXL_TEXT, sxl_text_string(text),
                                                    text->length, 1);
}
