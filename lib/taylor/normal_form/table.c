#include "taylor/normal_form/table.h"
#include "taylor/expansion/energy.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "taylor/normal_form/names.h"

enum { MOST_SERIES = PLANE_ZETA + SXL_SLIPS };

struct writer {
  const struct sxl_normalization *form;
  struct sxl_table_builder table;
  int64_t width;             /* The number of knob monomials. */
  struct sxl_complex *value; /* One coefficient. */
  struct sxl_result *results;
  int64_t count, capacity;
};

static int32_t append(struct writer *writer, struct sxl_result result) {
  SXL_RESERVE(writer->results, writer->capacity, writer->count + 1);
  writer->results[writer->count++] = result;
  return SXL_OK;
}

static struct sxl_result result_of(const struct sxl_basis *basis, const int *powers) {
  struct sxl_result result = {.delta = basis->planes < SXL_PLANES ? powers[SXL_DELTA_VARIABLE] : 0};
  for (int i = 0; i < 2 * basis->planes; ++i) {
    result.powers[i] = powers[i];
  }
  return result;
}

/* Lists the monomials in the actions and delta. */
static int32_t list_actions(struct writer *writer) {
  const struct sxl_basis *basis = &writer->form->basis;
  writer->count = 0;
  for (int32_t monomial = 0; monomial < basis->algebra.coordinates.count; ++monomial) {
    if (sxl_is_tune_shift(sxl_harmonic_of(basis, -1, monomial))) {
      SXL_TRY(append(writer, result_of(basis, basis->powers[monomial])));
    }
  }
  return SXL_OK;
}

/* The series are the tunes of the planes, and then in 4-D the slips. */
static int series_count(const struct sxl_basis *basis) {
  return basis->planes == SXL_PLANES ? SXL_PLANES : MOST_SERIES;
}

static struct sxl_result in_series(const struct sxl_basis *basis, struct sxl_result result,
                                   int series) {
  result.kind = series < basis->planes ? RESULT_TUNE : RESULT_SLIP;
  result.which = series < basis->planes ? series : series - basis->planes;
  return result;
}

static void write_reals(const struct writer *writer, const struct sxl_result *result, double *out) {
  sxl_read_result(writer->form, result, NULL, writer->value);
  for (int64_t k = 0; k < writer->width; ++k) {
    out[k] = writer->value[k].re;
  }
}

static int32_t add_series(struct writer *writer) {
  static const char *const tunes[] = {"qx_series", "qy_series", "qs_series"};
  static const char *const slips[] = {"period_series", "path_series"};
  const struct sxl_basis *basis = &writer->form->basis;
  struct sxl_table_builder *table = &writer->table;
  int64_t *powers = sxl_table_add_integers(table, "action_powers", SXL_SHAPE(writer->count, 3));
  SXL_TRY(table->status);
  for (int64_t row = 0; row < writer->count; ++row) {
    const struct sxl_result *result = &writer->results[row];
    *powers++ = result->powers[FIELD_X];
    *powers++ = result->powers[FIELD_Y];
    *powers++ = result->powers[FIELD_ZETA] + result->delta;
  }
  for (int series = 0; series < series_count(basis); ++series) {
    const struct sxl_result first = in_series(basis, writer->results[0], series);
    const char *name = first.kind == RESULT_TUNE ? tunes[first.which] : slips[first.which];
    double *terms = sxl_table_add_reals(table, name, SXL_SHAPE(writer->count, writer->width));
    SXL_TRY(table->status);
    for (int64_t row = 0; row < writer->count; ++row) {
      const struct sxl_result result = in_series(basis, writer->results[row], series);
      write_reals(writer, &result, terms + row * writer->width);
    }
  }
  return SXL_OK;
}

/* Appends the values that have a name, and that the map fixes, to the list of the actions. */
static int32_t list_values(struct writer *writer) {
  const struct sxl_basis *basis = &writer->form->basis;
  const int64_t actions = writer->count;
  for (int64_t row = 0; row < actions; ++row) {
    for (int series = 0; series < series_count(basis); ++series) {
      struct sxl_result result = in_series(basis, writer->results[row], series);
      result.is_derivative = result.kind == RESULT_TUNE;
      const bool has_name =
          result.is_derivative || (row > 0 && sxl_order_of_result(&result) == result.delta);
      sxl_read_result(writer->form, &result, NULL, writer->value);
      SXL_TRY(has_name && !isnan(writer->value[0].re) ? append(writer, result) : SXL_OK);
    }
  }
  return SXL_OK;
}

static int32_t add_values(struct writer *writer) {
  struct sxl_table_builder *table = &writer->table;
  const int64_t first = writer->count;
  SXL_TRY(list_values(writer));
  const int64_t count = writer->count - first;
  const int64_t names = sxl_table_add_texts(table, "value_name", count);
  double *terms = sxl_table_add_reals(table, "value_series", SXL_SHAPE(count, writer->width));
  for (int64_t row = 0; table->status == SXL_OK && row < count; ++row) {
    const struct sxl_result_name name = sxl_name_result(&writer->results[first + row]);
    write_reals(writer, &writer->results[first + row], terms + row * writer->width);
    sxl_table_set_text(table, names, row, name.text);
    sxl_table_add_real(table, name.text, terms[row * writer->width]);
  }
  return table->status;
}

/* The generators have one degree more than the map. Each of their monomials is made once, from the
 * one that lacks its last variable. */
static int32_t list_driving_terms(struct writer *writer) {
  const struct sxl_basis *basis = &writer->form->basis;
  const struct sxl_monomials *monomials = &basis->algebra.coordinates;
  writer->count = 0;
  for (int32_t lower = monomials->starts[2]; lower < monomials->count; ++lower) {
    for (int factor = monomials->factor[lower]; factor < basis->variables; ++factor) {
      struct sxl_result result = result_of(basis, basis->powers[lower]);
      ++*(factor < 2 * basis->planes ? &result.powers[factor] : &result.delta);
      SXL_TRY(result.delta <= monomials->degrees[lower] ? append(writer, result) : SXL_OK);
    }
  }
  return SXL_OK;
}

static int32_t add_driving_terms(struct writer *writer) {
  const struct sxl_normalization *form = writer->form;
  struct sxl_table_builder *table = &writer->table;
  const int variables = form->basis.variables;
  SXL_TRY(list_driving_terms(writer));
  const struct sxl_shape shape = SXL_SHAPE(writer->count, writer->width, 2);
  int64_t *powers =
      sxl_table_add_integers(table, "term_powers", SXL_SHAPE(writer->count, variables));
  struct sxl_complex *f = (struct sxl_complex *)sxl_table_add_reals(table, "f_series", shape);
  struct sxl_complex *h = (struct sxl_complex *)sxl_table_add_reals(table, "h_series", shape);
  SXL_TRY(table->status);
  for (int64_t row = 0; row < writer->count; ++row) {
    struct sxl_result result = writer->results[row];
    for (int i = 0; i < variables; ++i) {
      *powers++ = i < 2 * form->basis.planes ? result.powers[i] : result.delta;
    }
    result.kind = RESULT_F;
    sxl_read_result(form, &result, form->f, f + row * writer->width);
    result.kind = RESULT_H;
    sxl_read_result(form, &result, form->h, h + row * writer->width);
  }
  return SXL_OK;
}

static int32_t add_orbit(struct writer *writer) {
  const struct sxl_normalization *form = writer->form;
  const struct sxl_basis *basis = &form->basis;
  const int64_t rows = basis->planes < SXL_PLANES ? basis->order + 1 : 1;
  const int count = 2 * basis->planes;
  double *terms =
      sxl_table_add_reals(&writer->table, "orbit_series", SXL_SHAPE(rows, count, writer->width));
  SXL_TRY(writer->table.status);
  for (int delta = 0; delta < rows; ++delta) {
    const int32_t monomial = sxl_power_of_delta(basis, delta);
    for (int i = 0; i < count; ++i, terms += writer->width) {
      for (int32_t k = 0; k < writer->width; ++k) {
        terms[k] = delta + form->spent_orders[k] <= basis->order
                       ? sxl_series_term(&basis->algebra, &form->transformation[i], monomial, k)
                       : NAN;
      }
      terms[0] += monomial == 0 ? form->start.origin.at[i] : 0.0;
    }
  }
  return SXL_OK;
}

static int32_t add_header(struct writer *writer) {
  const struct sxl_basis *basis = &writer->form->basis;
  const struct sxl_monomials *knobs = basis->knobs;
  struct sxl_table_builder *table = &writer->table;
  sxl_table_add_integer(table, "order", basis->order);
  if (basis->planes < SXL_PLANES) {
    const struct sxl_ring_start *start = &writer->form->start;
    sxl_table_add_real(table, "delta0", sxl_delta_of(start->origin.at[FIELD_DELTA], start->beta0));
  }
  double *damping = sxl_table_add_reals(table, "damping", SXL_SHAPE(basis->planes));
  int64_t *powers =
      sxl_table_add_integers(table, "knob_powers", SXL_SHAPE(knobs->count, knobs->variables));
  SXL_TRY(table->status);
  for (int plane = 0; plane < basis->planes; ++plane) {
    const struct sxl_complex eigenvalue = writer->form->linear.eigenvalues[plane * writer->width];
    damping[plane] = -0.5 * sxl_log(sxl_complex_square(eigenvalue));
  }
  for (int32_t k = 0; k < knobs->count; ++k) {
    for (int32_t rest = k; rest != 0; rest = knobs->lower[rest]) {
      ++powers[(int64_t)k * knobs->variables + knobs->factor[rest]];
    }
  }
  return SXL_OK;
}

static int32_t write_all(struct writer *writer) {
  SXL_NEW(writer->value, writer->width);
  SXL_TRY(add_header(writer));
  SXL_TRY(list_actions(writer));
  SXL_TRY(add_series(writer));
  SXL_TRY(add_values(writer));
  SXL_TRY(add_driving_terms(writer));
  SXL_TRY(add_orbit(writer));
  sxl_add_resonances(&writer->table, &writer->form->resonances);
  return writer->table.status;
}

int32_t sxl_tabulate_normal_form(const struct sxl_normalization *form, sxl_table **table) {
  struct writer writer = {.form = form, .width = form->basis.knobs->count};
  writer.table.status = write_all(&writer);
  free(writer.value);
  free(writer.results);
  return sxl_table_finish(&writer.table, table);
}
