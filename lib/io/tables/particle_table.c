#include "io/tables/particle_table.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/tables/reader.h"

#include <string.h>

_Static_assert((int)QUANTITIES < (int)SXL_MOST_COLUMNS,
               "a table must be able to name every quantity");

static int32_t refuse_field(const char *name) {
  enum sxl_field field = SXL_FIELDS;
  return sxl_field_find(name, &field);
}

static int32_t refuse_quantity(const char *name) {
  return SXL_FAIL(SXL_ERROR_FORMAT, "'%s' is neither a stored field nor one of Xsuite's", name);
}

static int32_t create_particles(void *context, int64_t count) {
  return sxl_begin_particles(context, count);
}

static int32_t store_particle(void *context, const struct sxl_row *row) {
  struct sxl_particle_row particle;
  particle.given = 0;
  for (int i = 0; i < row->rows->column_count; ++i) {
    const int quantity = row->rows->columns[i].name;
    particle.given |= QUANTITY_BIT(quantity);
    if (sxl_is_integer_quantity(quantity)) {
      SXL_CHECK(row->numerals[i].is_integer, SXL_ERROR_FORMAT,
                "%s is '%s', which is not a 64-bit integer", sxl_column_name(row->rows, i),
                sxl_excerpt_of(row->cells[i]).text);
      particle.values[quantity].integer = row->numerals[i].integer;
    } else {
      particle.values[quantity].number = row->numerals[i].real;
    }
  }
  return sxl_store_particle(context, &particle);
}

/* Names such as s mean other things in other codes, so they count only in a table that is plainly
 * Xsuite's. */
int32_t sxl_read_particle_table(const char *text, struct sxl_particle_loading *loading) {
  const char *names[QUANTITIES];
  const struct sxl_schema xsuites = {
      .names = sxl_list_quantities(names),
      .required = QUANTITY_BIT(FIELD_PARTICLE_ID) | QUANTITY_BIT(QUANTITY_CHI),
      .header_rule = "Xsuite's table needs commas, semicolons or tabs between its names",
      .refuse_name = refuse_quantity,
      .is_from_pandas = true};
  const struct sxl_schema ours = {.names = SXL_NAMES_OF(sxl_fields, SXL_FIELDS),
                                  .header_rule = "it needs a header such as x,px,y,py",
                                  .index_name = "particle_id",
                                  .refuse_name = refuse_field};
  loading->is_xsuites = sxl_has_required_names(text, &xsuites);
  const struct sxl_table_reader reader = {.schema = loading->is_xsuites ? xsuites : ours,
                                          .allocate = create_particles,
                                          .store = store_particle};
  return sxl_read_table_text(text, &reader, loading);
}

static const enum sxl_field written_order[] = {
    FIELD_PARTICLE_ID, FIELD_X,          FIELD_PX,           FIELD_Y,       FIELD_PY,
    FIELD_ZETA,        FIELD_DELTA,      FIELD_STATE,        FIELD_AT_TURN, FIELD_AT_ELEMENT,
    FIELD_P0C,         FIELD_MASS_RATIO, FIELD_CHARGE_RATIO, FIELD_WEIGHT,  FIELD_PARENT_ID,
    FIELD_LINEAGE,     FIELD_VARIANT};

_Static_assert(SXL_COUNT_OF(written_order) == SXL_FIELDS, "each field needs a column");

/* Row -1 is the header. */
static void format_row(const sxl_particles *particles, int64_t row, struct sxl_text *line) {
  for (int column = 0; column < SXL_FIELDS; ++column) {
    const enum sxl_field field = written_order[column];
    if (row < 0) {
      sxl_text_append(line, "%s", sxl_fields[field].name);
    } else {
      const union sxl_word value = sxl_particle_get(particles, field, row);
      const struct sxl_digits digits = (int)field < SXL_REAL_FIELDS
                                           ? sxl_format_real(value.number)
                                           : sxl_format_integer(value.integer);
      sxl_text_append_bytes(line, digits.text, strlen(digits.text));
    }
    sxl_text_append_bytes(line, column + 1 < SXL_FIELDS ? "," : "\n", 1);
  }
}

static int32_t write_rows(struct sxl_output *output, void *context) {
  sxl_particles *particles = context;
  int32_t status = sxl_particles_fetch(particles, particles->present, NULL);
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
