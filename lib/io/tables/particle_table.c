/* Particles as a table in text. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/tables/cells.h"
#include "lattice/elements.h"

#include <math.h>
#include <string.h>

#define MOST_TABLE_BYTES (INT64_C(1) << 36)

struct reader {
  struct sxl_rows rows;
  struct sxl_decimal_mark decimal_mark;
  sxl_particles *particles;
};

static int32_t blame_line(int64_t line, int32_t status) {
  if (status != SXL_OK) {
    sxl_error_prefix("line %" PRId64 ": ", line);
  }
  return sxl_as_format_error(status);
}

static int32_t read_cell(struct reader *reader, struct sxl_substring cell, enum sxl_field field,
                         int64_t index) {
  struct sxl_numeral numeral;
  SXL_CHECK(sxl_read_numeral(cell, &numeral), SXL_ERROR_FORMAT, "%s is '%s', which is not a number",
            sxl_fields[field].name, sxl_excerpt_of(cell).text);
  if ((int)field < SXL_REAL_FIELDS) {
    sxl_reals(reader->particles, field)[index] = numeral.real;
  } else {
    SXL_TRY(sxl_particles_add_fields(reader->particles, FIELD_BIT(field)));
    SXL_CHECK(numeral.is_integer, SXL_ERROR_FORMAT, "%s is '%s', which is not a 64-bit integer",
              sxl_fields[field].name, sxl_excerpt_of(cell).text);
    sxl_integers(reader->particles, field)[index] = numeral.integer;
  }
  return sxl_note_decimal_mark(&reader->decimal_mark, &numeral, cell, reader->rows.line);
}

static int32_t read_row(struct reader *reader, struct sxl_substring row, int64_t index) {
  const sxl_particles *particles = reader->particles;
  struct sxl_substring cells[SXL_FIELDS];
  SXL_TRY(sxl_rows_split(&reader->rows, row, cells));
  for (int i = 0; i < reader->rows.column_count; ++i) {
    SXL_TRY(read_cell(reader, cells[i], reader->rows.columns[i].field, index));
  }
  /* In memory such a particle is merely lost, but in a file it is a mistake. */
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    SXL_CHECK(isfinite(sxl_reals(particles, field)[index]) ||
                  sxl_integers(particles, FIELD_STATE)[index] <= 0,
              SXL_ERROR_FORMAT, "%s is not finite", sxl_fields[field].name);
  }
  return sxl_particle_validate(particles, index);
}

static int64_t count_rows(struct sxl_rows rows) {
  int64_t count = 0;
  for (struct sxl_substring row; sxl_rows_next(&rows, &row);) {
    ++count;
  }
  return count;
}

static int32_t read_table(struct reader *reader, const char *text, struct sxl_reference reference) {
  struct sxl_rows *rows = &reader->rows;
  const int32_t opened = sxl_rows_open(text, rows);
  SXL_TRY(blame_line(rows->line, opened));
  SXL_TRY(sxl_particles_create(count_rows(*rows), reference.p0c, reference.mass0, reference.q0,
                               &reader->particles));
  struct sxl_substring row;
  for (int64_t index = 0; sxl_rows_next(rows, &row); ++index) {
    SXL_TRY(blame_line(rows->line, read_row(reader, row, index)));
  }
  return blame_line(reader->decimal_mark.line,
                    sxl_check_decimal_mark(&reader->decimal_mark, rows->separator));
}

SXL_EXPORT int32_t sxl_particles_load(const char *path, double p0c, double mass0, double q0,
                                      sxl_particles **particles) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(particles);
  const struct sxl_reference reference = {p0c, mass0, q0};
  SXL_TRY(sxl_check_reference(reference));
  struct sxl_text text = {0};
  struct reader reader = {.particles = NULL};
  int32_t status = sxl_read_file(path, MOST_TABLE_BYTES, &text);
  if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    status = read_table(&reader, text.data, reference);
    sxl_arithmetic_leave(&callers);
  }
  free(text.data);
  if (status == SXL_OK) {
    *particles = reader.particles;
  } else {
    sxl_particles_release(reader.particles);
  }
  return sxl_blame_file(path, status);
}

static const enum sxl_field written_order[SXL_FIELDS] = {
    FIELD_PARTICLE_ID, FIELD_X,          FIELD_PX,           FIELD_Y,       FIELD_PY,
    FIELD_ZETA,        FIELD_DELTA,      FIELD_STATE,        FIELD_AT_TURN, FIELD_AT_ELEMENT,
    FIELD_P0C,         FIELD_MASS_RATIO, FIELD_CHARGE_RATIO, FIELD_WEIGHT,  FIELD_PARENT_ID,
    FIELD_LINEAGE,     FIELD_VARIANT};

/* Row -1 is the header. */
static void format_row(const sxl_particles *particles, int64_t row, struct sxl_text *line) {
  for (int column = 0; column < SXL_FIELDS; ++column) {
    const enum sxl_field field = written_order[column];
    if (row < 0) {
      sxl_text_append(line, "%s", sxl_fields[field].name);
    } else {
      const struct sxl_digits digits =
          (int)field < SXL_REAL_FIELDS ? sxl_format_real(sxl_reals(particles, field)[row])
                                       : sxl_format_integer(sxl_integers(particles, field)[row]);
      sxl_text_append_bytes(line, digits.text, strlen(digits.text));
    }
    sxl_text_append_bytes(line, column + 1 < SXL_FIELDS ? "," : "\n", 1);
  }
}

static int32_t write_rows(struct sxl_output *output, void *context) {
  sxl_particles *particles = context;
  int32_t status = sxl_particles_fetch(particles, ALL_FIELDS, NULL);
  struct sxl_text line = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  for (int64_t row = -1; status == SXL_OK && row < particles->count; ++row) {
    line.length = 0;
    format_row(particles, row, &line);
    status =
        line.status == SXL_OK ? sxl_write(output, line.data, (size_t)line.length) : line.status;
  }
  sxl_arithmetic_leave(&callers);
  free(line.data);
  return status;
}

SXL_EXPORT int32_t sxl_particles_save(sxl_particles *particles, const char *path) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(path);
  SXL_TRY(sxl_particles_claim(particles));
  return sxl_particles_unclaim(
      particles, sxl_blame_file(path, sxl_write_file(path, "csv", write_rows, particles)));
}
