/* The readers as a fuzzer sees them. Any input may be refused; one that is accepted must then be
 * usable. Whatever else happens ends in FAIL(), or in a sanitizer's report. */
#ifndef SXL_TESTS_FUZZ_H
#define SXL_TESTS_FUZZ_H

#include "config.h"

#include "support/random_lines.h"
#include "support/support.h"

struct bytes {
  uint8_t *data;
  size_t size;
};

/* Takes a file that one of our writers made. */
typedef void (*seed_sink)(struct bytes seed);
typedef void (*word_sink)(const char *word);

struct reader {
  const char *name;
  /* Whether the input was accepted. */
  bool (*read)(struct bytes input);
  void (*make_seeds)(seed_sink sink);
  /* For the dictionary. */
  void (*list_words)(word_sink sink);
  /* One of the mutations below, or NULL. */
  size_t (*mutate)(struct bytes input, size_t capacity, struct draft *draft);
};

extern const struct reader lattice_reader, job_reader, study_reader, table_reader, device_reader;
extern const struct reader kick_map_reader, expression_reader, taylor_map_reader;
#define READERS \
  &lattice_reader, &job_reader, &study_reader, &table_reader, &kick_map_reader, \
      &expression_reader, &taylor_map_reader, &device_reader

/* ---- lattice.c ---- */

/* Numbered forms that Xsuite writes and our writer only keeps. */
enum { OLD_FORMS, ENVIRONMENT, ENERGY_PROGRAM };
struct bytes foreign_lattice(int number);

/* ---- table.c ---- */

void list_fields(word_sink sink);

/* ---- use.c ---- */

struct bytes bytes_in(const char *path);
struct bytes bytes_of(const char *text);

/* Writes the bytes to a file, and gives its path. */
const char *file_of(struct bytes bytes);

/* As file_of(), for a checkpoint, whose checksum is corrected. */
const char *checksummed_file_of(struct bytes bytes);

/* Whether the status is SXL_OK. Any other must come with a message. */
bool succeeded(int32_t status);

/* A progress callback that cancels once the int that `calls_left` points to has run out. */
int32_t count_down(void *calls_left, int64_t done, int64_t total, int64_t alive);

/* Whether one turn is short enough not to pass for a hang. */
bool is_quick(const sxl_elements *line);

/* Tracks a little, and fetches all that the job has recorded. */
void use_job(sxl_job *job, int64_t sets);

void list_column(const sxl_table *table, const char *column, word_sink sink);

/* The names of all types, attributes and choices. */
void list_catalogue(word_sink sink);

/* ---- Mutations that keep the syntax (mutate_json.c, mutate_sections.c) ---- */

/* The mutators change `input` in place, up to `capacity` bytes, and give its new size; or 0 if they
 * cannot. */
size_t mutate_json(struct bytes input, size_t capacity, struct draft *draft);
size_t mutate_sections(struct bytes input, size_t capacity, struct draft *draft);

/* Numbers at which arithmetic and limits tend to break. */
int64_t odd_integer(struct draft *draft);
double odd_real(struct draft *draft);

#endif
