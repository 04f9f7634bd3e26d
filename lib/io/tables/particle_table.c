/* Particles as a table in text. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/tables/reader.h"
#include "lattice/elements.h"
#include "particles/particles.h"

#include <math.h>
#include <string.h>

#define MOST_TABLE_BYTES (INT64_C(1) << 36)

_Static_assert((int)SXL_FIELDS <= (int)SXL_MOST_COLUMNS,
               "a table must be able to name every field");

struct loading {
  struct sxl_reference reference;
  sxl_particles *particles;
};

static int32_t refuse_field(const char *name) {
  enum sxl_field field = SXL_FIELDS;
  return sxl_field_find(name, &field);
}

static int32_t create_particles(void *context, int64_t count) {
  struct loading *loading = context;
  const struct sxl_reference reference = loading->reference;
  return sxl_particles_create(count, reference.p0c, reference.mass0, reference.q0,
                              &loading->particles);
}

static int32_t store_particle(void *context, const struct sxl_row *row) {
  sxl_particles *particles = ((struct loading *)context)->particles;
  const int64_t index = row->index;
  for (int i = 0; i < row->rows->column_count; ++i) {
    const int field = row->rows->columns[i].name;
    SXL_TRY(index == 0 ? sxl_particles_add_fields(particles, FIELD_BIT(field)) : SXL_OK);
    if (field < SXL_REAL_FIELDS) {
      sxl_reals(particles, field)[index] = row->numerals[i].real;
    } else {
      SXL_CHECK(row->numerals[i].is_integer, SXL_ERROR_FORMAT,
                "%s is '%s', which is not a 64-bit integer", sxl_fields[field].name,
                sxl_excerpt_of(row->cells[i]).text);
      sxl_integers(particles, field)[index] = row->numerals[i].integer;
    }
  }
  /* In memory such a particle is merely lost, but in a file it is a mistake. */
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    SXL_CHECK(isfinite(sxl_reals(particles, field)[index]) ||
                  sxl_integers(particles, FIELD_STATE)[index] <= 0,
              SXL_ERROR_FORMAT, "%s is not finite", sxl_fields[field].name);
  }
  return sxl_particle_validate(particles, index);
}

SXL_EXPORT int32_t sxl_particles_load(const char *path, double p0c, double mass0, double q0,
                                      sxl_particles **particles) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(particles);
  struct loading loading = {.reference = {p0c, mass0, q0}};
  SXL_TRY(sxl_check_reference(loading.reference));
  const struct sxl_table_reader reader = {
      .schema = {.names = SXL_NAMES_OF(sxl_fields, SXL_FIELDS),
                 .header_rule = "it needs a header such as x,px,y,py",
                 .index_name = "particle_id",
                 .refuse_name = refuse_field},
      .most_bytes = MOST_TABLE_BYTES,
      .allocate = create_particles,
      .store = store_particle};
  const int32_t status = sxl_read_table(path, &reader, &loading);
  if (status == SXL_OK) {
    *particles = loading.particles;
  } else {
    sxl_particles_release(loading.particles);
  }
  return status;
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
