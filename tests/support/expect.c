#include "support/support.h"

#define FAIL_AT(site, ...) fail_at((site).file, (site).line, __VA_ARGS__)

void expect_near(struct site site, const char *what, long double actual, long double expected,
                 long double tolerance) {
  if (!(fabsl(actual - expected) <= tolerance)) {
    FAIL_AT(site, "%s is %.17Lg, not %.17Lg: off by %.2Lg, where %.2Lg is allowed", what, actual,
            expected, actual - expected, tolerance);
  }
}

void expect_equal(struct site site, const char *what, int64_t actual, int64_t expected) {
  if (actual != expected) {
    FAIL_AT(site, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
  }
}

void expect_point(struct site site, point actual, point expected, double tolerance) {
  for (int axis = 0; axis < 6; ++axis) {
    expect_near(site, axis_names[axis], actual.axis[axis], expected.axis[axis], tolerance);
  }
}

void expect_fate(struct site site, sxl_particles *beam, int64_t index, int64_t state, int64_t turn,
                 int64_t element) {
  expect_equal(site, "state", integer_of(beam, "state", index), state);
  expect_equal(site, "at_turn", integer_of(beam, "at_turn", index), turn);
  expect_equal(site, "at_element", integer_of(beam, "at_element", index), element);
}

static const char *spell(const void *word, bool is_real) {
  double real = 0.0;
  int64_t integer = 0;
  memcpy(&real, word, sizeof real);
  memcpy(&integer, word, sizeof integer);
  return is_real ? text_of("%a", real) : text_of("%" PRId64, integer);
}

static void expect_same_word(struct site site, const char *name, int64_t index, bool is_real,
                             const void *actual, const void *expected) {
  if (memcmp(actual, expected, sizeof(uint64_t)) != 0) {
    FAIL_AT(site, "%s[%" PRId64 "] is %s, not %s", name, index, spell(actual, is_real),
            spell(expected, is_real));
  }
}

static void compare_beams(struct site site, sxl_particles *actual, sxl_particles *expected,
                          bool by_id) {
  const struct snapshot a = snapshot_of(actual);
  const struct snapshot b = snapshot_of(expected);
  for (int64_t i = 0; i < a.particles; ++i) {
    const int64_t j = by_id ? integer_of(actual, "particle_id", i) : i;
    if (j < 0 || j >= b.particles) {
      FAIL_AT(site, "particle %" PRId64 " has no counterpart", i);
    }
    for (int f = 0; f < a.fields; ++f) {
      expect_same_word(site, a.field[f].name, i, a.field[f].is_real, &a.field[f].bits[i],
                       &b.field[f].bits[j]);
    }
  }
}

void expect_same_beam(struct site site, sxl_particles *actual, sxl_particles *expected) {
  expect_equal(site, "the number of particles", particles_in(actual), particles_in(expected));
  compare_beams(site, actual, expected, false);
}

void expect_part_of(struct site site, sxl_particles *part, sxl_particles *all) {
  compare_beams(site, part, all, true);
}

static void expect_same_column(struct site site, const sxl_table *actual, const sxl_table *expected,
                               int64_t column) {
  const char *name = NULL;
  int32_t type = 0;
  int32_t rank = 0;
  const int64_t *shape = NULL;
  OK(sxl_table_identify(expected, column, &name, &type, &rank, &shape));
  int64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    expect_equal(site, text_of("the extent of %s", name), extent_of(actual, name, axis),
                 shape[axis]);
    count *= shape[axis];
  }
  for (int64_t i = 0; i < count; ++i) {
    if (type == SXL_REAL) {
      expect_same_word(site, name, i, true, reals_in(actual, name) + i,
                       reals_in(expected, name) + i);
    } else if (type == SXL_INTEGER) {
      expect_same_word(site, name, i, false, integers_in(actual, name) + i,
                       integers_in(expected, name) + i);
    } else if (strcmp(text_in(actual, name, i), text_in(expected, name, i)) != 0) {
      FAIL_AT(site, "%s[%" PRId64 "] is '%s', not '%s'", name, i, text_in(actual, name, i),
              text_in(expected, name, i));
    }
  }
}

void expect_same_table(struct site site, const sxl_table *actual, const sxl_table *expected) {
  int64_t counts[2];
  OK(sxl_table_count(actual, &counts[0]));
  OK(sxl_table_count(expected, &counts[1]));
  expect_equal(site, "the number of columns", counts[0], counts[1]);
  for (int64_t column = 0; column < counts[1]; ++column) {
    expect_same_column(site, actual, expected, column);
  }
}

void expect_contains(struct site site, const char *text, const char *const *parts) {
  for (; *parts != NULL; ++parts) {
    if (strstr(text, *parts) == NULL) {
      FAIL_AT(site, "\"%s\" is missing from: %s", *parts, text);
    }
  }
}

void expect_error(struct site site, const char *call, int32_t actual, int32_t expected,
                  const char *const *parts) {
  if (actual != expected) {
    FAIL_AT(site, "%s gave %s, not %s: %s", call, sxl_status_name(actual),
            sxl_status_name(expected), actual != SXL_OK ? sxl_error_message() : "");
  }
  expect_contains(site, sxl_error_message(), parts);
}
