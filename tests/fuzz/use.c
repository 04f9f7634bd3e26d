/* What the readers' harnesses share. */
#include "fuzz/fuzz.h"

#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>

struct bytes bytes_in(const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0) {
    FAIL("cannot find %s", path);
  }
  return (struct bytes){(uint8_t *)read_file(path), (size_t)facts.st_size};
}

struct bytes bytes_of(const char *text) {
  return (struct bytes){(uint8_t *)text_of("%s", text), strlen(text)};
}

const char *file_of(struct bytes bytes) {
  const char *path = path_for("input");
  FILE *file = fopen(path, "wb");
  if (file == NULL || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0) {
    FAIL("cannot write %s", path);
  }
  return path;
}

const char *checksummed_file_of(struct bytes bytes) {
  enum { WORD = 8 };
  uint8_t *sealed = memcpy(scratch((int64_t)bytes.size, 1), bytes.data, bytes.size);
  if (bytes.size >= WORD) {
    const uint64_t checksum = crc32_z(0, sealed, bytes.size - WORD);
    for (int i = 0; i < WORD; ++i) {
      sealed[bytes.size - WORD + i] = (uint8_t)(checksum >> 8 * i);
    }
  }
  return file_of((struct bytes){sealed, bytes.size});
}

bool succeeded(int32_t status) {
  if (status != SXL_OK && *sxl_error_message() == '\0') {
    FAIL("%s came without a message", sxl_status_name(status));
  }
  return status == SXL_OK;
}

int32_t count_down(void *calls_left, int64_t done, int64_t total, int64_t alive) {
  (void)done, (void)total, (void)alive;
  return --*(int *)calls_left <= 0;
}

bool is_quick(const sxl_elements *line) {
  sxl_table *summary = NULL;
  return succeeded(sxl_elements_summarize(line, &summary)) &&
         *integers_in(KEEP(summary), "instructions") < 200000;
}

static void fetch(int32_t status, sxl_table **table) {
  if (succeeded(status)) {
    sxl_table_release(*table);
  }
}

static void fetch_records(sxl_job *job, int64_t set) {
  sxl_table *table = NULL;
  sxl_elements *line = NULL;
  OK(sxl_job_get_elements(job, 0, &line));
  for (int64_t place = places_in(KEEP(line)) - 1; place >= 0; --place) {
    fetch(sxl_job_get_record(job, set, place, &table), &table);
  }
  fetch(sxl_job_get_trace(job, set, &table), &table);
  fetch(sxl_job_get_census(job, set, &table), &table);
  fetch(sxl_job_get_histogram(job, set, &table), &table);
  sxl_particles *finished = NULL;
  if (succeeded(sxl_job_get_finished(job, set, &finished))) {
    sxl_particles_release(finished);
  }
}

void use_job(sxl_job *job, int64_t sets) {
  int calls_left = 3;
  OK(sxl_job_set_progress_callback(job, count_down, &calls_left));
  succeeded(sxl_job_track(job, 2));
  succeeded(sxl_job_trace(job, SXL_OWN_ELEMENT, 1, 0));
  succeeded(sxl_job_finish(job, 3));
  OK(sxl_job_set_progress_callback(job, NULL, NULL));
  for (int64_t set = 0; set < sets; ++set) {
    fetch_records(job, set);
  }
}

void list_column(const sxl_table *table, const char *column, word_sink sink) {
  for (int64_t row = 0; row < extent_of(table, column, 0); ++row) {
    for (char *words = text_of("%s", text_in(table, column, row)); words != NULL && *words;) {
      sink(strsep(&words, ","));
    }
  }
}

void list_catalogue(word_sink sink) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  list_column(KEEP(types), "name", sink);
  for (int64_t row = 0; row < extent_of(types, "name", 0); ++row) {
    sxl_table *attributes = NULL;
    OK(sxl_types_describe(text_in(types, "name", row), &attributes));
    list_column(KEEP(attributes), "name", sink);
    list_column(attributes, "choices", sink);
  }
}

int64_t odd_integer(struct draft *draft) {
  static const int64_t edges[] = {0,
                                  SXL_STATE_EMITTING,
                                  SXL_STATE_ABSENT,
                                  64,
                                  1000,
                                  INT32_MAX,
                                  INT32_MIN,
                                  UINT32_MAX,
                                  1000000000000000,
                                  INT64_C(1) << 53,
                                  INT64_C(1) << 62,
                                  INT64_MAX - 1,
                                  INT64_MIN + 1};
  return draw_below(draft, 2) == 0
             ? draw_below(draft, 12) - 2
             : edges[draw_below(draft, COUNT_OF(edges))] + draw_below(draft, 3) - 1;
}

double odd_real(struct draft *draft) {
  static const double sizes[] = {0.0, 5e-324, 1e-300, 1e-60, 1e-9,  0.5,   1.5,      100.0,
                                 1e6, 1e15,   1e30,   1e60,  1e160, 1e308, INFINITY, NAN};
  if (draw_below(draft, 3) == 0) {
    return (double)odd_integer(draft);
  }
  const double size = sizes[draw_below(draft, COUNT_OF(sizes))];
  return draw_below(draft, 3) == 0 ? -size : size;
}
