/* A binary file of named sections, as docs/internals/checkpoint-format.md lays it out.
 *
 * Every later release must read it. So never rename a section or change its meaning: add one, and
 * give it a default where sxl_container_has() says that an older file lacks it. An older reader
 * refuses a file with a section that it did not ask for, unless the section is optional. */
#ifndef SXL_IO_CHECKPOINT_CONTAINER_H
#define SXL_IO_CHECKPOINT_CONTAINER_H

#include "base/text.h"

/* One walk over an object can serve for writing and for reading, so one struct does both. After a
 * failure every call does nothing and returns that failure, so one check at the end is enough. */
struct sxl_container;

typedef int32_t (*sxl_container_walk)(struct sxl_container *file, void *context);

/* `kind` says what the file is for, as in "job". Both functions put the path before any error
 * message. Writing is atomic and durable. Reading checks the whole file before `walk` sees any of
 * it. */
int32_t sxl_container_write(const char *path, const char *kind, sxl_container_walk walk,
                            void *context);
int32_t sxl_container_read(const char *path, const char *kind, sxl_container_walk walk,
                           void *context);

/* A hash of all that `walk` writes, less the optional sections. No file is made. */
int32_t sxl_container_digest(sxl_container_walk walk, void *context, int64_t *digest);

bool sxl_container_is_reading(const struct sxl_container *file);
int32_t sxl_container_status(const struct sxl_container *file);

/* Until sxl_container_leave(), names lie in the folder `name`, or `name`.`number` if the number is
 * not negative. */
void sxl_container_enter(struct sxl_container *file, const char *name, int64_t number);
void sxl_container_leave(struct sxl_container *file);

/* Whether a file that is being read has the section, or a folder of that name. */
bool sxl_container_has(struct sxl_container *file, const char *name);

/* The number of values in a section that is being read. It is bounded by the file's size. */
int32_t sxl_container_count(struct sxl_container *file, const char *name, int64_t *count);

/* ---- Both ways: these write the values, or read exactly so many into their place ---- */

/* `type` is SXL_REAL or SXL_INTEGER, and each value lies `stride` bytes after the last. */
int32_t sxl_container_words(struct sxl_container *file, const char *name, int32_t type,
                            void *values, int64_t count, size_t stride);

static inline int32_t sxl_container_reals(struct sxl_container *file, const char *name,
                                          double *values, int64_t count) {
  return sxl_container_words(file, name, SXL_REAL, values, count, sizeof *values);
}

static inline int32_t sxl_container_integers(struct sxl_container *file, const char *name,
                                             int64_t *values, int64_t count) {
  return sxl_container_words(file, name, SXL_INTEGER, values, count, sizeof *values);
}

/* One integer, which a file must keep within [least, most]. */
int32_t sxl_container_integer(struct sxl_container *file, const char *name, int64_t *value,
                              int64_t least, int64_t most);

/* Integers that count something. A file must keep them from 0 to 2^62, so that adding to them
 * cannot overflow. */
int32_t sxl_container_tallies(struct sxl_container *file, const char *name, int64_t *values,
                              int64_t count);

/* Bytes of text, which may hold zeros. Reading needs a zeroed text, whose owner frees it. */
int32_t sxl_container_text(struct sxl_container *file, const char *name, struct sxl_text *text);

/* ---- One way ---- */

int32_t sxl_container_put_string(struct sxl_container *file, const char *name, const char *string);

/* Marks the sections that follow as optional, or as required. An optional section changes no
 * result, and a reader may skip it. */
void sxl_container_mark_optional(struct sxl_container *file, bool optional);

/* Whether the sections that follow go nowhere, as optional ones do in a digest. */
bool sxl_container_skips(const struct sxl_container *file);

#endif
