/* The tables of the monitors that sum particles in bins, with Xsuite's names. */
#include "base/arithmetic.h"
#include "tracking/records/bin_statistics.h"
#include "tracking/records/records.h"

#include <stdio.h>
#include <string.h>

static double *add_named(struct sxl_table_builder *table, const char *first, const char *second,
                         struct sxl_shape shape) {
  char name[64];
  (void)snprintf(name, sizeof name, "%s%s", first, second);
  return sxl_table_add_reals(table, name, shape);
}

static struct sxl_shape shape_of_bins(const struct sxl_bin_rule *rule) {
  return rule->kind == BINS_OF_SLICES    ? SXL_SHAPE(rule->rows, rule->bunches, rule->slices)
         : rule->kind == BINS_OF_BUNCHES ? SXL_SHAPE(rule->rows, rule->bunches)
         : rule->kind == BINS_OF_ARRIVAL ? SXL_SHAPE(rule->rows, rule->slices)
                                         : SXL_SHAPE(rule->rows);
}

/* A column has at most three axes, so a profile's bunches and slices share one. */
static struct sxl_shape shape_of_profile(const struct sxl_bin_rule *rule, int64_t cells) {
  return shape_of_bins(rule).rank == 1 ? SXL_SHAPE(rule->rows, cells)
                                       : SXL_SHAPE(rule->rows, rule->bunches * rule->slices, cells);
}

static void add_arrays(struct sxl_table_builder *table, const struct sxl_monitor_binning *binning,
                       const double *values) {
  const struct sxl_bin_rule *rule = &binning->rule;
  for (int i = 0; i < binning->array_count; ++i) {
    const struct sxl_bin_array *array = &binning->arrays[i];
    double *column = sxl_table_add_reals(
        table, array->name,
        i < rule->term_count ? shape_of_bins(rule) : shape_of_profile(rule, array->per_bin));
    if (table->status == SXL_OK) {
      memcpy(column, values + array->first * binning->bins,
             (size_t)(array->per_bin * binning->bins) * sizeof *column);
    }
  }
}

static void add_profile_axes(struct sxl_table_builder *table, const struct sxl_bin_rule *rule) {
  for (int a = 0; a < READ_COORDINATES; ++a) {
    const struct sxl_bin_profile *profile = &rule->profiles[a];
    if (profile->cells == 0) {
      continue;
    }
    const char *name = sxl_reading_name(a);
    const bool leads = rule->kind == BINS_OF_TIME;
    double *edges = add_named(table, leads ? name : "profile_bin_edges_", leads ? "_edges" : name,
                              SXL_SHAPE(profile->cells + 1));
    double *centres = add_named(table, leads ? name : "profile_bin_centers_",
                                leads ? "_grid" : name, SXL_SHAPE(profile->cells));
    for (int64_t cell = 0; table->status == SXL_OK && cell <= profile->cells; ++cell) {
      edges[cell] = profile->low + profile->width * (double)cell;
      if (cell > 0) {
        centres[cell - 1] = 0.5 * (edges[cell - 1] + edges[cell]);
      }
    }
  }
}

/* The mean of an empty sample is NaN. */
static void add_centroid_and_size(struct sxl_table_builder *table,
                                  const struct sxl_monitor_binning *binning, const double *values,
                                  int a) {
  const struct sxl_shape shape = SXL_SHAPE(binning->bins);
  const int first = sxl_find_term(&binning->rule, a, READ_ONE);
  const int second = sxl_find_term(&binning->rule, a, a);
  const char *name = sxl_reading_name(a);
  double *means = first != SXL_NONE ? add_named(table, name, "_mean", shape) : NULL;
  double *variances = second != SXL_NONE ? add_named(table, name, "_var", shape) : NULL;
  double *sizes = second != SXL_NONE ? add_named(table, name, "_std", shape) : NULL;
  for (int64_t bin = 0; means != NULL && bin < binning->bins; ++bin) {
    const double count = values[bin];
    means[bin] = count > 0.0 ? values[first * binning->bins + bin] / count : NAN;
    if (variances != NULL && sizes != NULL) {
      const double square = values[second * binning->bins + bin] / count;
      variances[bin] = count > 0.0 ? fmax(square - means[bin] * means[bin], 0.0) : NAN;
      sizes[bin] = count > 0.0 ? sqrt(variances[bin]) : NAN;
    }
  }
}

static void add_turns(struct sxl_table_builder *table, const struct sxl_bin_rule *rule) {
  int64_t *turns = sxl_table_add_integers(table, "turns", SXL_SHAPE(rule->rows));
  for (int64_t row = 0; table->status == SXL_OK && row < rule->rows; ++row) {
    turns[row] = rule->start + row * rule->stride;
  }
}

static void add_slots(struct sxl_table_builder *table, const struct sxl_monitor_binning *binning) {
  const struct sxl_bin_rule *rule = &binning->rule;
  int64_t *slots = sxl_table_add_integers(table, "selected_slots", SXL_SHAPE(rule->bunches));
  double *centres =
      rule->kind == BINS_OF_SLICES
          ? sxl_table_add_reals(table, "zeta_centers", SXL_SHAPE(rule->bunches, rule->slices))
          : NULL;
  for (int64_t slot = 0; table->status == SXL_OK && slot < rule->slots; ++slot) {
    const int64_t bunch = binning->bunch_in_slot[slot];
    if (bunch == SXL_NONE) {
      continue;
    }
    slots[bunch] = slot;
    for (int64_t slice = 0; centres != NULL && slice < rule->slices; ++slice) {
      centres[bunch * rule->slices + slice] =
          rule->low + ((double)slice + 0.5) * rule->width - (double)slot * rule->spacing;
    }
  }
}

static void add_levels(struct sxl_table_builder *table, const struct sxl_monitor_binning *binning,
                       const double *values) {
  const struct sxl_bin_rule *rule = &binning->rule;
  sxl_add_statistics(table, binning, values, (struct sxl_bin_level){"", shape_of_bins(rule), 1});
  if (rule->kind == BINS_OF_SLICES) {
    const struct sxl_bin_level bunches = {"bunch_", SXL_SHAPE(rule->rows, rule->bunches),
                                          rule->slices};
    sxl_add_statistics(table, binning, values, bunches);
  }
  if (rule->kind != BINS_OF_TURNS) {
    const struct sxl_bin_level beam = {"beam_", SXL_SHAPE(rule->rows),
                                       rule->bunches * rule->slices};
    sxl_add_statistics(table, binning, values, beam);
  }
  if (rule->kind == BINS_OF_BUNCHES || rule->kind == BINS_OF_SLICES) {
    add_slots(table, binning);
  }
}

int32_t sxl_record_tabulate_bins(const struct sxl_record *record, sxl_table **table) {
  const struct sxl_monitor_binning *binning = record->monitor.binning;
  const double *values = record->bins->values;
  struct sxl_table_builder builder = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  if (binning->rule.kind == BINS_OF_TIME) {
    add_arrays(&builder, binning, values);
    add_centroid_and_size(&builder, binning, values, FIELD_X);
    add_centroid_and_size(&builder, binning, values, FIELD_Y);
  } else {
    add_turns(&builder, &binning->rule);
    add_arrays(&builder, binning, values);
    add_levels(&builder, binning, values);
  }
  add_profile_axes(&builder, &binning->rule);
  sxl_arithmetic_leave(&callers);
  return sxl_table_finish(&builder, table);
}
