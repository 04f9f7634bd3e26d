/* Particles as comma-separated values. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "particles/particles.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const char blanks[] = " \t\r";

/* Cuts off and returns the text up to `separator`. At the last piece, `rest` becomes NULL. */
static char *cut(char **rest, char separator) {
  char *piece = *rest;
  char *end = strchr(piece, separator);
  *rest = end != NULL ? end + 1 : NULL;
  if (end != NULL) {
    *end = '\0';
  }
  return piece;
}

/* The next cell, without the blanks and quotes around it. */
static char *next_cell(char **rest) {
  char *cell = cut(rest, ',');
  cell += strspn(cell, blanks);
  size_t length = strlen(cell);
  while (length > 0 && strchr(blanks, cell[length - 1]) != NULL) {
    --length;
  }
  if (length >= 2 && cell[0] == '"' && cell[length - 1] == '"') {
    ++cell;
    length -= 2;
  }
  cell[length] = '\0';
  return cell;
}

static bool holds_data(const char *line) {
  const char first = line[strspn(line, blanks)];
  return first != '\0' && first != '\n' && first != '#';
}

struct header {
  enum sxl_field fields[SXL_FIELDS];
  int count;
};

static int32_t read_header(char *line, struct header *header) {
  unsigned seen = 0;
  while (line != NULL) {
    const char *name = next_cell(&line);
    enum sxl_field field = SXL_FIELDS;
    SXL_TRY(sxl_field_find(name, &field));
    SXL_CHECK(!(seen & FIELD_BIT(field)), SXL_ERROR_FORMAT, "the column '%s' appears twice", name);
    seen |= FIELD_BIT(field);
    header->fields[header->count++] = field;
  }
  return SXL_OK;
}

static int32_t read_cell(const char *cell, enum sxl_field field, sxl_particles *particles,
                         int64_t row) {
  char *end = NULL;
  const double value = sxl_parse_real(cell, &end);
  SXL_CHECK(end != cell && *end == '\0', SXL_ERROR_FORMAT, "%s is '%s', which is not a number",
            sxl_fields[field].name, cell);
  if ((int)field < SXL_REAL_FIELDS) {
    sxl_reals(particles, field)[row] = value;
    return SXL_OK;
  }
  /* NumPy writes integers as reals; those that a real cannot hold must be written plainly. */
  errno = 0;
  const int64_t plain = strtoll(cell, &end, 10);
  const bool is_plain = *end == '\0' && errno == 0;
  SXL_CHECK(is_plain || (value == floor(value) && fabs(value) < 0x1p53), SXL_ERROR_FORMAT,
            "%s is '%s', which is not a 64-bit integer", sxl_fields[field].name, cell);
  sxl_integers(particles, field)[row] = is_plain ? plain : (int64_t)value;
  return SXL_OK;
}

static int32_t read_row(char *line, const struct header *header, sxl_particles *particles,
                        int64_t row) {
  int cells = 0;
  for (; line != NULL && cells < header->count; ++cells) {
    SXL_TRY(read_cell(next_cell(&line), header->fields[cells], particles, row));
  }
  SXL_CHECK(line == NULL && cells == header->count, SXL_ERROR_FORMAT,
            "it has %s values than the header's %d columns", line == NULL ? "fewer" : "more",
            header->count);
  return SXL_OK;
}

/* A live particle whose coordinates are not numbers is a mistake in the file. */
static int32_t check_row(const sxl_particles *particles, int64_t row) {
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    SXL_CHECK(isfinite(sxl_reals(particles, field)[row]) ||
                  sxl_integers(particles, FIELD_STATE)[row] <= 0,
              SXL_ERROR_FORMAT, "%s is not finite", sxl_fields[field].name);
  }
  return SXL_OK;
}

static int32_t read_lines(char *text, sxl_particles *particles) {
  struct header header = {.count = 0};
  int64_t row = 0;
  for (int64_t number = 1; text != NULL; ++number) {
    char *line = cut(&text, '\n');
    if (!holds_data(line)) {
      continue;
    }
    int32_t status = SXL_OK;
    if (header.count == 0) {
      status = read_header(line, &header);
    } else {
      status = read_row(line, &header, particles, row);
      status = status == SXL_OK ? check_row(particles, row++) : status;
    }
    if (status != SXL_OK) {
      sxl_error_prefix("line %" PRId64 ": ", number);
      return status;
    }
  }
  return sxl_particles_validate(particles);
}

static int32_t count_rows(const char *text, int64_t *rows) {
  int64_t lines = holds_data(text);
  for (const char *end = strchr(text, '\n'); end != NULL; end = strchr(end + 1, '\n')) {
    lines += holds_data(end + 1);
  }
  SXL_CHECK(lines > 0, SXL_ERROR_FORMAT, "it is empty, but needs a header such as x,px,y,py");
  *rows = lines - 1;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_load(const char *path, double p0c, double mass0, double q0,
                                      sxl_particles **particles) {
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(particles);
  struct sxl_text text = {0};
  sxl_particles *loaded = NULL;
  int64_t rows = 0;
  int32_t status = sxl_read_file(path, &text);
  status = sxl_blame_file(path, status == SXL_OK ? count_rows(text.data, &rows) : status);
  if (status == SXL_OK) {
    status = sxl_particles_create(rows, p0c, mass0, q0, &loaded);
  }
  if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    status = sxl_blame_file(path, sxl_as_format_error(read_lines(text.data, loaded)));
    sxl_arithmetic_leave(&callers);
  }
  free(text.data);
  if (status == SXL_OK) {
    *particles = loaded;
  } else {
    sxl_particles_release(loaded);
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
    } else if ((int)field < SXL_REAL_FIELDS) {
      const struct sxl_digits digits = sxl_format_real(sxl_reals(particles, field)[row]);
      sxl_text_append_bytes(line, digits.text, strlen(digits.text));
    } else {
      sxl_text_append(line, "%" PRId64, sxl_integers(particles, field)[row]);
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
  return sxl_particles_unclaim(particles,
                               sxl_blame_file(path, sxl_write_file(path, write_rows, particles)));
}
