#include "compiler/elements/wake_terms.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "base/options.h"
#include "base/text.h"
#include "kernels/math/maths.h"

#include <string.h>

#define VACUUM_IMPEDANCE 376.730313412

enum { MOST_TERMS = 10000 };

/* ---- Kinds ---------------------------------------------------------------------------------- */

/* The names of Xwakes. The first letter after the underscore is the plane of the kick. */
static const struct kind {
  const char *name, *other_name;
  enum sxl_attribute_id column;
  int source_field, output;
} kinds[] = {{"longitudinal", "", ATTR_LONGITUDINAL, FIELD_WEIGHT, WAKE_Z},
             {"dipolar_x", "dipole_x", ATTR_DIPOLAR_X, FIELD_X, WAKE_X},
             {"dipolar_y", "dipole_y", ATTR_DIPOLAR_Y, FIELD_Y, WAKE_Y},
             {"quadrupolar_x", "quadrupole_x", ATTR_QUADRUPOLAR_X, FIELD_WEIGHT, WAKE_XX},
             {"quadrupolar_y", "quadrupole_y", ATTR_QUADRUPOLAR_Y, FIELD_WEIGHT, WAKE_YY},
             {"dipolar_xy", "dipole_xy", ATTR_DIPOLAR_XY, FIELD_Y, WAKE_X},
             {"dipolar_yx", "dipole_yx", ATTR_DIPOLAR_YX, FIELD_X, WAKE_Y},
             {"quadrupolar_xy", "quadrupole_xy", ATTR_QUADRUPOLAR_XY, FIELD_WEIGHT, WAKE_XY},
             {"quadrupolar_yx", "quadrupole_yx", ATTR_QUADRUPOLAR_YX, FIELD_WEIGHT, WAKE_YX},
             {"constant_x", "", ATTR_CONSTANT_X, FIELD_WEIGHT, WAKE_X},
             {"constant_y", "", ATTR_CONSTANT_Y, FIELD_WEIGHT, WAKE_Y}};

/* The factors of the four kinds after the first, from K. Yokoya, Part. Accel. 41, 221 (1993). */
#define FLAT (HALF_PI * HALF_PI / 6.0)
static const struct chamber {
  const char *name;
  double factors[4];
} chambers[] = {{"circular", {1.0, 1.0, 0.0, 0.0}},
                {"flat_horizontal", {FLAT, 2.0 * FLAT, -FLAT, FLAT}},
                {"flat_vertical", {2.0 * FLAT, FLAT, FLAT, -FLAT}}};

static int32_t add_term(struct sxl_wake_terms *terms, struct sxl_wake_term term,
                        const struct kind *kind, double factor) {
  term.source_field = kind->source_field;
  term.output = kind->output;
  term.factor *= factor;
  if (term.shape == CURVE_TRANSVERSE_WALL && kind->output == WAKE_Z) {
    term.shape = CURVE_LONGITUDINAL_WALL;
    term.factor *= -0.25 * term.radius * term.radius / SPEED_OF_LIGHT;
  }
  if (term.factor != 0.0) {
    SXL_CHECK(terms->count < MOST_TERMS, SXL_ERROR_UNSUPPORTED, "it has more than %d terms",
              MOST_TERMS);
    SXL_RESERVE(terms->items, terms->capacity, terms->count + 1);
    terms->items[terms->count++] = term;
  }
  return SXL_OK;
}

static bool spells(const char *word, size_t length, const char *name) {
  return length > 0 && strlen(name) == length && memcmp(word, name, length) == 0;
}

/* Takes "NAME" or "NAME=FACTOR" off the front of a list, with the comma after it. */
static int32_t take_kind(const char **list, enum sxl_attribute_id id, struct sxl_wake_term term,
                         struct sxl_wake_terms *terms) {
  const char *word = *list + strspn(*list, " ");
  const size_t length = strcspn(word, " ,=");
  const char *rest = word + length + strspn(word + length, " ");
  double factor = 1.0;
  if (*rest == '=') {
    char *end = NULL;
    factor = sxl_parse_real(rest + 1, &end);
    SXL_CHECK(end > rest + 1 && fabs(factor) <= 1e60, SXL_ERROR_ARGUMENT,
              "in %s, a finite factor must follow '%.*s='", sxl_attributes[id].name, (int)length,
              word);
    rest = end + strspn(end, " ");
  }
  *list = rest + (*rest == ',');
  *list += strspn(*list, " ");
  for (const struct kind *kind = kinds; kind < kinds + SXL_COUNT_OF(kinds); ++kind) {
    if (spells(word, length, kind->name) || spells(word, length, kind->other_name)) {
      return add_term(terms, term, kind, factor);
    }
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(chambers); ++i) {
    if (spells(word, length, chambers[i].name)) {
      for (int k = 0; k < 4; ++k) {
        SXL_TRY(add_term(terms, term, &kinds[1 + k], factor * chambers[i].factors[k]));
      }
      return SXL_OK;
    }
  }
  SXL_CHECK_LISTING(false, SXL_NAMES_OF(kinds, SXL_COUNT_OF(kinds)), SXL_ERROR_ARGUMENT,
                    "%s has '%.*s', but takes circular, flat_horizontal, flat_vertical, ",
                    sxl_attributes[id].name, (int)(length < 40 ? length : 40), word);
  return SXL_OK;
}

static int32_t add_kinds(const struct sxl_element *element, struct sxl_wake_term term,
                         struct sxl_wake_terms *terms) {
  const char *list = sxl_text_of(element, ATTR_WAKE_KIND);
  SXL_CHECK(*list != '\0' || term.factor == 0.0, SXL_ERROR_ARGUMENT,
            "it has no kind, such as 'longitudinal' or 'dipolar_x,dipolar_y'");
  while (*list != '\0') {
    SXL_TRY(take_kind(&list, ATTR_WAKE_KIND, term, terms));
  }
  return SXL_OK;
}

/* ---- Resonators and walls ------------------------------------------------------------------- */

/* Each takes three numbers, in the order of its attributes. */
typedef int32_t term_maker(const double *numbers, struct sxl_wake_term *term);

static int32_t make_resonator(const double *numbers, struct sxl_wake_term *term) {
  *term = (struct sxl_wake_term){
      .shape = SXL_NONE, .factor = numbers[0], .q = numbers[1], .frequency = numbers[2]};
  SXL_TRY(sxl_check_range("r", term->factor, -1e60, 1e60, false));
  SXL_TRY(sxl_check_range("q", term->q, 1e-4, 1e60, false));
  return term->factor != 0.0 ? sxl_check_range("f_r", term->frequency, 1e-3, 1e18, false) : SXL_OK;
}

/* Across the beam, W = L sqrt(c Z0 rho / (pi t)) / (pi b^3). Along it, W = -L sqrt(Z0 rho / (pi c
 * t^3)) / (4 pi b). */
static int32_t make_wall(const double *numbers, struct sxl_wake_term *term) {
  const double radius = numbers[0];
  const double pi = 2.0 * HALF_PI;
  *term = (struct sxl_wake_term){.shape = CURVE_TRANSVERSE_WALL, .radius = radius};
  SXL_TRY(sxl_check_range("resistivity", numbers[1], 0, 1e60, false));
  SXL_TRY(sxl_check_range("length", numbers[2], -1e60, 1e60, false));
  if (numbers[1] != 0.0) {
    SXL_TRY(sxl_check_range("radius", radius, 1e-9, 1e9, false));
    term->factor = numbers[2] * sqrt(SPEED_OF_LIGHT * VACUUM_IMPEDANCE * numbers[1] / pi) /
                   (pi * radius * radius * radius);
    term->rise_time =
        sxl_exp(sxl_log(2.0 * radius * radius * numbers[1] / VACUUM_IMPEDANCE) / 3.0) /
        SPEED_OF_LIGHT;
  }
  return SXL_OK;
}

static int32_t make_single(const struct sxl_element *element, const enum sxl_attribute_id *ids,
                           term_maker *make, struct sxl_wake_term *term) {
  return make((const double[]){sxl_number(element, ids[0]), sxl_number(element, ids[1]),
                               sxl_number(element, ids[2])},
              term);
}

/* `ids` has a list of kinds, and then three arrays with an entry for each. */
static int32_t add_several(const struct sxl_element *element, const enum sxl_attribute_id *ids,
                           term_maker *make, struct sxl_wake_terms *terms) {
  const char *list = sxl_text_of(element, ids[0]);
  int64_t count = 0;
  for (; *list != '\0'; ++count) {
    double numbers[3];
    for (int i = 0; i < 3; ++i) {
      const struct sxl_array array = sxl_array(element, ids[1 + i]);
      SXL_CHECK(count < array.count, SXL_ERROR_ARGUMENT, "%s has fewer entries than %s",
                sxl_attributes[ids[1 + i]].name, sxl_attributes[ids[0]].name);
      numbers[i] = array.values[count];
    }
    struct sxl_wake_term term;
    SXL_TRY(make(numbers, &term));
    SXL_TRY(take_kind(&list, ids[0], term, terms));
  }
  for (int i = 1; i <= 3; ++i) {
    SXL_CHECK(sxl_array(element, ids[i]).count == count, SXL_ERROR_ARGUMENT,
              "%s has more entries than %s", sxl_attributes[ids[i]].name,
              sxl_attributes[ids[0]].name);
  }
  return SXL_OK;
}

/* ---- Tables --------------------------------------------------------------------------------- */

/* An abscissa may be repeated, for a jump. */
static int32_t check_abscissae(struct sxl_array array, const char *name) {
  for (int64_t i = 1; i < array.count; ++i) {
    SXL_CHECK(array.values[i] >= array.values[i - 1], SXL_ERROR_ARGUMENT,
              "the table is not sorted: %s[%" PRId64 "] is %g, after %g", name, i, array.values[i],
              array.values[i - 1]);
  }
  SXL_CHECK(array.count >= 2 && array.values[array.count - 1] > array.values[0], SXL_ERROR_ARGUMENT,
            "%s must have at least two different entries", name);
  return SXL_OK;
}

static double largest_of(struct sxl_array array) {
  double largest = 0.0;
  for (int64_t i = 0; i < array.count; ++i) {
    largest = fmax(largest, fabs(array.values[i]));
  }
  return largest;
}

static int32_t check_column(const struct sxl_element *element, enum sxl_attribute_id id,
                            enum sxl_attribute_id abscissae) {
  const int64_t count = sxl_array(element, id).count;
  SXL_CHECK(count == 0 || count == sxl_array(element, abscissae).count, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but %s has %" PRId64, sxl_attributes[id].name, count,
            sxl_attributes[abscissae].name, sxl_array(element, abscissae).count);
  return SXL_OK;
}

/* No table of HEADTAIL's ends within a picosecond, and no wake is under 10 nV/pC. */
static int32_t check_units(double end, double largest) {
  SXL_CHECK(
      end < 1e-3 && largest > 1e4, SXL_ERROR_ARGUMENT,
      "the table's units are ambiguous, since its times reach %g and its wakes %g; give units "
      "'SI' for s, V/C and V/C/m, or 'headtail' for ns, V/pC and V/pC/mm",
      end, largest);
  return SXL_OK;
}

static int32_t add_columns(const struct sxl_element *element, struct sxl_wake_terms *terms) {
  const int units = sxl_choice(element, ATTR_WAKE_UNITS);
  const bool is_headtail = units == WAKE_UNITS_HEADTAIL;
  struct sxl_wake_term term = {.shape = CURVE_TABLE,
                               .factor = 1.0,
                               .abscissae = sxl_array(element, ATTR_WAKE_TIME),
                               .unit = is_headtail ? 1e-9 : 1.0};
  double largest = 0.0;
  for (const struct kind *kind = kinds; kind < kinds + SXL_COUNT_OF(kinds); ++kind) {
    SXL_TRY(check_column(element, kind->column, ATTR_WAKE_TIME));
    term.values = sxl_array(element, kind->column);
    const double own = largest_of(term.values);
    const double unit = !is_headtail ? 1.0 : kind->output == WAKE_Z ? 1e12 : 1e15;
    SXL_TRY(add_term(terms, term, kind, own > 0.0 ? unit : 0.0));
    largest = fmax(largest, own);
  }
  if (largest == 0.0) {
    return SXL_OK;
  }
  SXL_TRY(check_abscissae(term.abscissae, "time"));
  const double end = term.abscissae.values[term.abscissae.count - 1];
  SXL_CHECK(end > 0.0, SXL_ERROR_ARGUMENT,
            "the table ends at the time %g, but a wake follows its source at positive times", end);
  return units == WAKE_UNITS_UNSTATED ? check_units(largest_of(term.abscissae), largest) : SXL_OK;
}

static int32_t add_impedance(const struct sxl_element *element, struct sxl_wake_terms *terms) {
  struct sxl_wake_term term = {.shape = CURVE_SPECTRUM,
                               .abscissae = sxl_array(element, ATTR_IMPEDANCE_FREQUENCY),
                               .values = sxl_array(element, ATTR_IMPEDANCE_REAL),
                               .imaginary = sxl_array(element, ATTR_IMPEDANCE_IMAGINARY),
                               .unit = 1.0};
  SXL_TRY(check_column(element, ATTR_IMPEDANCE_REAL, ATTR_IMPEDANCE_FREQUENCY));
  SXL_TRY(check_column(element, ATTR_IMPEDANCE_IMAGINARY, ATTR_IMPEDANCE_FREQUENCY));
  if (largest_of(term.values) > 0.0 || largest_of(term.imaginary) > 0.0) {
    term.factor = 1.0;
    SXL_TRY(check_abscissae(term.abscissae, "frequency"));
    const double *frequencies = term.abscissae.values;
    SXL_CHECK(frequencies[0] >= 0.0, SXL_ERROR_ARGUMENT,
              "frequency starts at %g; leave out the negative ones, which follow from the others",
              frequencies[0]);
    SXL_CHECK(frequencies[term.abscissae.count - 1] >= 1e5, SXL_ERROR_ARGUMENT,
              "the table's units are ambiguous, since frequency ends at %g; give it in Hz",
              frequencies[term.abscissae.count - 1]);
  }
  return add_kinds(element, term, terms);
}

int32_t sxl_find_wake_terms(const struct sxl_element *element, struct sxl_wake_terms *terms) {
  static const enum sxl_attribute_id resonator[] = {ATTR_WAKE_R, ATTR_WAKE_Q, ATTR_WAKE_F_R};
  static const enum sxl_attribute_id wall[] = {ATTR_WALL_RADIUS, ATTR_WALL_RESISTIVITY,
                                               ATTR_WALL_LENGTH};
  static const enum sxl_attribute_id resonators[] = {ATTR_RESONATORS_KIND, ATTR_RESONATORS_R,
                                                     ATTR_RESONATORS_Q, ATTR_RESONATORS_F_R};
  static const enum sxl_attribute_id walls[] = {ATTR_WALLS_KIND, ATTR_WALLS_RADIUS,
                                                ATTR_WALLS_RESISTIVITY, ATTR_WALLS_LENGTH};
  struct sxl_wake_term term;
  switch (element->type->id) {
  case TYPE_WakeResonator:
    SXL_TRY(make_single(element, resonator, make_resonator, &term));
    return add_kinds(element, term, terms);
  case TYPE_BeamLoading:
    SXL_TRY(make_single(element, resonator, make_resonator, &term));
    return add_term(terms, term, &kinds[0], 1.0);
  case TYPE_WakeThickResistiveWall:
    SXL_TRY(make_single(element, wall, make_wall, &term));
    return add_kinds(element, term, terms);
  case TYPE_WakeFromImpedance:
    return add_impedance(element, terms);
  default:
    SXL_TRY(add_several(element, resonators, make_resonator, terms));
    SXL_TRY(add_several(element, walls, make_wall, terms));
    return add_columns(element, terms);
  }
}

/* ---- The table of the passes ---------------------------------------------------------------- */

static int source_of(const struct sxl_wake *wake, int field) {
  int source = wake->sources - 1;
  while (source > 0 && wake->source_fields[source] != field) {
    --source;
  }
  return source;
}

void sxl_count_wake_terms(const struct sxl_wake_terms *terms, struct sxl_wake *wake) {
  unsigned fields = 0;
  unsigned outputs = 0;
  wake->first_convolved = 1;
  for (int64_t i = 0; i < terms->count; ++i) {
    const struct sxl_wake_term *term = &terms->items[i];
    fields |= FIELD_BIT(term->source_field);
    outputs |= 1U << term->output;
    wake->resonators += term->shape == SXL_NONE;
    wake->curves += term->shape != SXL_NONE;
    wake->first_convolved &= term->shape == SXL_NONE || term->source_field != FIELD_WEIGHT;
  }
  wake->sources = 1;
  for (int field = FIELD_X; field <= FIELD_Y; ++field) {
    if (fields & FIELD_BIT(field)) {
      wake->source_fields[wake->sources++] = field;
    }
  }
  for (int output = 0; output < WAKE_OUTPUTS; ++output) {
    wake->output_columns[output] = outputs >> output & 1 ? wake->outputs++ : SXL_NONE;
  }
}

/* It only counts while `numbers` is NULL. */
struct writer {
  double *numbers;
  int64_t end;
};

static void put(struct writer *writer, double number) {
  if (writer->numbers != NULL) {
    writer->numbers[writer->end] = number;
  }
  ++writer->end;
}

/* The spectrum of a wake is Z along the beam, and -i Z across it. At the frequency 0 it is real. */
static void put_spectrum(struct writer *writer, const struct sxl_wake_term *term) {
  const bool is_longitudinal = term->output == WAKE_Z;
  const struct sxl_array parts[] = {term->abscissae,
                                    is_longitudinal ? term->values : term->imaginary,
                                    is_longitudinal ? term->imaginary : term->values};
  for (int part = 0; part < 3; ++part) {
    const double sign = part == 2 && !is_longitudinal ? -1.0 : 1.0;
    put(writer, part == 1 ? sxl_entry(parts[1], 0) : 0.0);
    for (int64_t i = 0; i < term->abscissae.count; ++i) {
      put(writer, sign * sxl_entry(parts[part], i));
    }
  }
}

static void put_points(struct writer *writer, const struct sxl_wake_term *term) {
  if (term->shape == CURVE_SPECTRUM) {
    put_spectrum(writer, term);
    return;
  }
  if (term->shape != CURVE_TABLE) {
    put(writer, term->rise_time);
    return;
  }
  for (int64_t i = 0; i < term->abscissae.count; ++i) {
    put(writer, term->unit * term->abscissae.values[i]);
  }
  for (int64_t i = 0; i < term->values.count; ++i) {
    put(writer, term->values.values[i]);
  }
}

int32_t sxl_check_filled_slots(const struct sxl_element *element) {
  const struct sxl_array filled = sxl_array(element, ATTR_WAKE_SLOTS);
  for (int64_t i = 0; i < filled.count; ++i) {
    SXL_TRY(sxl_check_range("a filled slot", filled.values[i], 0, SXL_MOST_SLOTS - 1, true));
    SXL_CHECK(i == 0 || filled.values[i] > filled.values[i - 1], SXL_ERROR_ARGUMENT,
              "filled_slots must list the numbers of slots in rising order, but has %g after %g",
              filled.values[i], filled.values[i - 1]);
  }
  return SXL_OK;
}

static void put_slots(struct writer *writer, struct sxl_array filled) {
  int64_t slot = 0;
  for (int64_t bunch = 0; bunch < filled.count; ++slot) {
    put(writer, (double)slot == filled.values[bunch] ? (double)bunch++ : SXL_NONE);
  }
  for (int64_t bunch = 0; bunch < filled.count; ++bunch) {
    put(writer, filled.values[bunch]);
  }
}

static void put_terms(struct writer *writer, const struct sxl_wake_terms *terms,
                      struct sxl_array filled) {
  struct sxl_wake wake = {0};
  sxl_count_wake_terms(terms, &wake);
  struct writer resonators = *writer;
  struct writer curves = {writer->numbers, (int64_t)wake.resonators * RESONATOR_WORDS};
  writer->end = curves.end + (int64_t)wake.curves * CURVE_WORDS;
  put_slots(writer, filled);
  for (int64_t i = 0; i < terms->count; ++i) {
    const struct sxl_wake_term *term = &terms->items[i];
    struct writer *row = term->shape == SXL_NONE ? &resonators : &curves;
    put(row, source_of(&wake, term->source_field));
    put(row, wake.output_columns[term->output]);
    put(row, term->factor);
    if (term->shape == SXL_NONE) {
      put(row, term->q);
      put(row, term->frequency);
    } else {
      put(row, term->shape);
      put(row, (double)(term->abscissae.count + (term->shape == CURVE_SPECTRUM)));
      put(row, (double)writer->end);
      put_points(writer, term);
    }
  }
}

static int32_t write_table(const struct sxl_element *element, struct writer *writer) {
  struct sxl_wake_terms terms = {0};
  const int32_t status = sxl_find_wake_terms(element, &terms);
  if (status == SXL_OK) {
    put_terms(writer, &terms, sxl_array(element, ATTR_WAKE_SLOTS));
  }
  free(terms.items);
  return status;
}

static int32_t measure(const struct sxl_element *element, int64_t *count) {
  struct writer writer = {NULL, 0};
  SXL_TRY(sxl_check_filled_slots(element));
  SXL_TRY(write_table(element, &writer));
  *count = writer.end;
  return SXL_OK;
}

/* The writer changes the numbers. NOLINTNEXTLINE(readability-non-const-parameter) */
static int32_t fill(const struct sxl_element *element, double *numbers) {
  return write_table(element, &(struct writer){numbers, 0});
}

const struct sxl_table_format sxl_wake_format = {measure, fill};
