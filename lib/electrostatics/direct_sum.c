#include "electrostatics/direct_sum.h"

#include <string.h>

/* These sizes keep the first launch short even on a slow GPU, and still fill a fast GPU. */
enum { PLACES_PER_LAUNCH = 1 << 20, FIRST_PAIRS = 1 << 27, FEWEST_PLACES_COUNTED = 1 << 14 };
enum { USUAL_BLOCK = 128, CPU_VECTOR_WIDTH = 8, MOST_GROWTH = 16 };

/* Single precision puts the furthest point at about 2 to this power, so that its range is left for
 * the inverse cubes of both the longest and the shortest distances. */
enum { SINGLE_REACH = 30 };

static int32_t count_quartets(int64_t charges) {
  return (int32_t)((charges + SXL_QUARTET - 1) / SXL_QUARTET);
}

int32_t sxl_direct_sum_reserve(struct sxl_direct_sum *sum, int64_t count,
                               struct sxl_charge **charges) {
  SXL_TRY(sxl_mirror_reserve(&sum->charges, count_quartets(count), sizeof(struct sxl_quartet)));
  *charges = sum->charges.host;
  return SXL_OK;
}

void sxl_direct_sum_commit(struct sxl_direct_sum *sum, int64_t count) {
  struct sxl_charge *charges = sum->charges.host;
  /* The padding has the position of a real charge, so that it is never the nearest. */
  for (int64_t i = count; i % SXL_QUARTET != 0; ++i) {
    charges[i] = charges[0];
    charges[i].charge = 0.0;
  }
  sum->count = count;
  sxl_mirror_wrote(&sum->charges, NULL);
}

void sxl_direct_sum_free(struct sxl_direct_sum *sum) {
  sxl_mirror_free(&sum->charges);
  sxl_mirror_free(&sum->single_charges);
  sxl_mirror_free(&sum->places);
  sxl_mirror_free(&sum->sums);
}

/* The scale is a power of two, so that the other places do not change the result at any place. */
static void choose_single_units(const struct sxl_direct_sum *sum, const double *places,
                                int64_t count, struct sxl_charge_range *charge_range) {
  const struct sxl_charge *charges = sum->charges.host;
  double reach = fmax(sum->softening, 1.0 / SXL_FARTHEST);
  for (int a = 0; a < SXL_AXES && sum->count > 0; ++a) {
    for (int64_t i = 0; i < sum->count; ++i) {
      charge_range->centre[a] += charges[i].position[a] / (double)sum->count;
      charge_range->unit = fmax(charge_range->unit, fabs(charges[i].charge));
    }
    for (int64_t i = 0; i < sum->count; ++i) {
      reach = fmax(reach, fabs(charges[i].position[a] - charge_range->centre[a]));
    }
    for (int64_t i = 0; i < count; ++i) {
      reach = fmax(reach, fabs(places[i * SXL_AXES + a] - charge_range->centre[a]));
    }
  }
  charge_range->scale = ldexp(1.0, SINGLE_REACH - ilogb(reach));
}

static int32_t narrow_charges(struct sxl_direct_sum *sum,
                              const struct sxl_charge_range *charge_range) {
  SXL_TRY(sxl_mirror_reserve(&sum->single_charges, charge_range->end,
                             sizeof(struct sxl_single_quartet)));
  const struct sxl_charge *charges = sum->charges.host;
  float *numbers = sum->single_charges.host;
  for (int64_t i = 0; i < (int64_t)charge_range->end * SXL_QUARTET; ++i) {
    for (int a = 0; a < SXL_AXES; ++a) {
      *numbers++ =
          (float)((charges[i].position[a] - charge_range->centre[a]) * charge_range->scale);
    }
    *numbers++ = (float)(charges[i].charge / charge_range->unit);
  }
  sxl_mirror_wrote(&sum->single_charges, NULL);
  return SXL_OK;
}

int32_t sxl_direct_sum_prepare(struct sxl_direct_sum *sum, const double *places, int64_t count,
                               struct sxl_charge_range *charge_range, struct sxl_pass *pass) {
  *charge_range = (struct sxl_charge_range){.softening_squared = sum->softening * sum->softening,
                                            .end = count_quartets(sum->count),
                                            .is_single = sum->is_single};
  pass->arrays[CHARGES_DOUBLE] = &sum->charges;
  if (sum->is_single) {
    choose_single_units(sum, places, count, charge_range);
    SXL_TRY(narrow_charges(sum, charge_range));
    pass->arrays[CHARGES_SINGLE] = &sum->single_charges;
  }
  const bool has_vectors =
      strcmp(sum->device->info.kind, "cpu") == 0 && sum->device->options[OPTION_EMULATE_GPU] == 0.0;
  const int usual_width = has_vectors ? CPU_VECTOR_WIDTH : 1;
  const size_t quartet_bytes =
      sum->is_single ? sizeof(struct sxl_single_quartet) : sizeof(struct sxl_quartet);
  pass->lanes = sum->vector_width > 0 ? sum->vector_width : usual_width;
  pass->team = sum->block_size > 0 ? sum->block_size : USUAL_BLOCK;
  pass->stage_words = count_quartets(pass->team) * (int)(quartet_bytes / sizeof(union sxl_word));
  pass->defines = sum->is_single ? "-DSXL_IS_SINGLE=1" : "-DSXL_IS_SINGLE=0";
  return SXL_OK;
}

int32_t sxl_direct_sum_launch(const struct sxl_direct_sum *sum, struct sxl_pass *pass,
                              int32_t *amount, int32_t most) {
  const double start = sxl_now();
  SXL_TRY(sxl_run_pass(sum->device, sum->engine, pass));
  const double growth = sum->device->options[OPTION_LAUNCH_SECONDS] / (sxl_now() - start);
  *amount = (int32_t)fmin(fmax(*amount * fmin(growth, MOST_GROWTH), 1.0), most);
  return SXL_OK;
}

static int32_t sum_chunk(const struct sxl_direct_sum *sum, struct sxl_pass *pass,
                         struct sxl_coulomb_pass *settings, int32_t quartets) {
  struct sxl_charge_range *charge_range = &settings->charge_range;
  const int64_t places =
      settings->count > FEWEST_PLACES_COUNTED ? settings->count : FEWEST_PLACES_COUNTED;
  const int32_t affordable = (int32_t)(FIRST_PAIRS / SXL_QUARTET / SXL_STRETCH_QUARTETS / places);
  int32_t stretches = affordable > 1 ? affordable : 1;
  pass->items = settings->count;
  charge_range->end = 0;
  do {
    charge_range->first = charge_range->end;
    charge_range->end = fewer(charge_range->first + stretches * SXL_STRETCH_QUARTETS, quartets);
    pass->cost =
        (double)(charge_range->end - charge_range->first) * SXL_QUARTET * SXL_PAIR_INSTRUCTIONS;
    SXL_TRY(sxl_direct_sum_launch(sum, pass, &stretches, 1 + quartets / SXL_STRETCH_QUARTETS));
  } while (charge_range->end < quartets);
  return SXL_OK;
}

int32_t sxl_direct_sum_run(struct sxl_direct_sum *sum, int64_t count) {
  SXL_TRY(sxl_mirror_reserve(&sum->sums, count, SXL_COULOMB_SUMS * sizeof(double)));
  struct sxl_coulomb_pass settings = {0};
  struct sxl_pass pass = {.kind = SXL_PASS_COULOMB,
                          SXL_SETTINGS(settings),
                          .arrays = {[COULOMB_PLACES] = &sum->places, [COULOMB_SUMS] = &sum->sums},
                          .written = ARRAY_BIT(COULOMB_SUMS)};
  SXL_TRY(sxl_direct_sum_prepare(sum, sum->places.host, count, &settings.charge_range, &pass));
  /* The chunks are equal, since a small last one would leave most of a GPU idle. */
  const int64_t chunks = (count + PLACES_PER_LAUNCH - 1) / PLACES_PER_LAUNCH;
  for (int64_t chunk = 1; chunk <= chunks; ++chunk) {
    settings.first += settings.count;
    settings.count = count * chunk / chunks - settings.first;
    SXL_TRY(sum_chunk(sum, &pass, &settings, count_quartets(sum->count)));
  }
  return SXL_OK;
}
