#include "taylor/normal_form/resonances.h"

#include "base/memory.h"
#include "kernels/math/maths.h"

#include <stdio.h>
#include <string.h>

/* A resonance is near if the sum of the tunes is within this of an integer. */
#define NEAR 0.01

static double sum_of(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic) {
  double sum = 0.0;
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    sum += harmonic.of[plane] * resonances->tunes[plane];
  }
  return sum;
}

double sxl_distance_of(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic) {
  const double sum = sum_of(resonances, harmonic);
  return fabs(sum - nearest(sum));
}

/* A harmonic and its negative are one resonance. This gives the one that starts positive. */
static struct sxl_harmonic oriented(struct sxl_harmonic harmonic) {
  int leading = 0;
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    leading = leading != 0 ? leading : harmonic.of[plane];
    harmonic.of[plane] *= leading < 0 ? -1 : 1;
  }
  return harmonic;
}

bool sxl_is_noted(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic) {
  harmonic = oriented(harmonic);
  for (int64_t i = 0; i < resonances->count; ++i) {
    if (memcmp(&resonances->items[i], &harmonic, sizeof harmonic) == 0) {
      return true;
    }
  }
  return false;
}

int32_t sxl_note_resonance(struct sxl_resonances *resonances, struct sxl_harmonic harmonic) {
  /* A small synchrotron tune is no resonance. */
  const bool is_slow = harmonic.of[PLANE_X] == 0 && harmonic.of[PLANE_Y] == 0 &&
                       fabs(sum_of(resonances, harmonic)) < 0.5;
  if (is_slow || sxl_distance_of(resonances, harmonic) >= NEAR ||
      sxl_is_noted(resonances, harmonic)) {
    return SXL_OK;
  }
  SXL_RESERVE(resonances->items, resonances->capacity, resonances->count + 1);
  resonances->items[resonances->count++] = oriented(harmonic);
  return SXL_OK;
}

/* The factor on a tune as users know it, with qs positive. */
static int factor_of(const struct sxl_resonances *resonances, struct sxl_harmonic harmonic,
                     int plane) {
  return resonances->tunes[plane] < 0.0 ? -harmonic.of[plane] : harmonic.of[plane];
}

struct sxl_resonance_name sxl_name_resonance(const struct sxl_resonances *resonances,
                                             struct sxl_harmonic harmonic) {
  static const char *const tunes[] = {"Qx", "Qy", "Qs"};
  struct sxl_resonance_name name = {""};
  char *const end = name.text + sizeof name.text;
  char *at = name.text;
  harmonic = oriented(harmonic);
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    const int factor = factor_of(resonances, harmonic, plane);
    if (factor != 0) {
      const char *first_sign = factor < 0 ? "-" : "";
      const char *later_sign = factor < 0 ? " - " : " + ";
      at += snprintf(at, (size_t)(end - at), "%s", at == name.text ? first_sign : later_sign);
      at += abs(factor) > 1 ? snprintf(at, (size_t)(end - at), "%d ", abs(factor)) : 0;
      at += snprintf(at, (size_t)(end - at), "%s", tunes[plane]);
    }
  }
  (void)snprintf(at, (size_t)(end - at), " = %d", (int)nearest(sum_of(resonances, harmonic)));
  return name;
}

void sxl_add_resonances(struct sxl_table_builder *table, const struct sxl_resonances *resonances) {
  const int64_t count = resonances->count;
  const int64_t names = sxl_table_add_texts(table, "resonance", count);
  int64_t *factors = sxl_table_add_integers(table, "resonance_factors", SXL_SHAPE(count, 3));
  double *distances = sxl_table_add_reals(table, "resonance_distance", SXL_SHAPE(count));
  for (int64_t i = 0; table->status == SXL_OK && i < count; ++i) {
    const struct sxl_harmonic harmonic = resonances->items[i];
    const struct sxl_resonance_name name = sxl_name_resonance(resonances, harmonic);
    for (int plane = 0; plane < SXL_PLANES; ++plane) {
      factors[i * SXL_PLANES + plane] = factor_of(resonances, harmonic, plane);
    }
    distances[i] = sxl_distance_of(resonances, harmonic);
    sxl_table_set_text(table, names, i, name.text);
  }
}
