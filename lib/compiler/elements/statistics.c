#include "compiler/elements/statistics.h"

#include <stdio.h>
#include <string.h>

const char *sxl_reading_name(int reading) {
  static const char *const names[READ_ONE] = {
      "x", "px", "y", "py", "zeta", "delta", "pzeta", "charge_ratio", "mass_ratio", "beta0_gamma0"};
  return names[reading];
}

/* The name is the prefix, that of a, the suffix, and for a covariance that of b. */
static void offer(struct sxl_statistics *all, const char *prefix, const char *suffix,
                  struct sxl_statistic statistic) {
  const bool is_pair = statistic.kind == STATISTIC_COVARIANCE;
  (void)snprintf(statistic.name, sizeof statistic.name, "%s%s%s%s", prefix,
                 statistic.a < READ_ONE ? sxl_reading_name(statistic.a) : "", suffix,
                 is_pair ? sxl_reading_name(statistic.b) : "");
  all->items[all->count++] = statistic;
}

static struct sxl_statistic of(enum sxl_statistic_kind kind, int a, int b, bool is_normalised) {
  return (struct sxl_statistic){.kind = kind, .a = a, .b = b, .is_normalised = is_normalised};
}

static int momentum_of(int position) {
  return position == FIELD_ZETA ? READ_PZETA : position + 1;
}

static void list_moments(struct sxl_statistics *all) {
  offer(all, "num_particles", "", of(STATISTIC_SUM, READ_ONE, READ_ONE, false));
  for (int a = 0; a < READ_BETA_GAMMA; ++a) {
    const bool is_coordinate = a < READ_COORDINATES;
    offer(all, "mean_", "", of(STATISTIC_MEAN, a, READ_ONE, false));
    offer(all, is_coordinate ? "sigma_" : "sum_", "",
          is_coordinate ? of(STATISTIC_SIGMA, a, a, false) : of(STATISTIC_SUM, a, READ_ONE, false));
    for (int b = 0; is_coordinate && b < READ_COORDINATES; ++b) {
      /* Xsuite has no covariance of the two measures of energy. */
      if (a == b || a < FIELD_DELTA || b < FIELD_DELTA) {
        offer(all, "cov_", "_", of(STATISTIC_COVARIANCE, a, b, false));
      }
    }
  }
}

static void list_optics(struct sxl_statistics *all) {
  for (int normalised = 0; normalised < 2; ++normalised) {
    const char *prefix = normalised ? "nemitt_" : "gemitt_";
    for (int a = FIELD_X; a <= FIELD_ZETA; a += 2) {
      offer(all, prefix, "_projected", of(STATISTIC_PROJECTED, a, momentum_of(a), normalised));
      offer(all, prefix, "", of(STATISTIC_EMITTANCE, a, momentum_of(a), normalised));
    }
  }
  for (int a = FIELD_X; a <= FIELD_ZETA; a += 2) {
    offer(all, "bet", "", of(STATISTIC_BETA, a, momentum_of(a), false));
    offer(all, "alf", "", of(STATISTIC_ALPHA, a, momentum_of(a), false));
  }
  for (int a = FIELD_X; a < FIELD_ZETA; ++a) {
    offer(all, "d", "", of(STATISTIC_DISPERSION, a, a, false));
  }
}

static bool spells(const char *word, size_t length, const char *name) {
  return strlen(name) == length && strncmp(word, name, length) == 0;
}

static bool is_meant(const struct sxl_statistic *statistic, const char *word, size_t length) {
  return spells(word, length, statistic->name) ||
         (statistic->kind == STATISTIC_EMITTANCE &&
          spells(word, length, "normal_mode_emittances")) ||
         (statistic->kind > STATISTIC_EMITTANCE && spells(word, length, "covariance_optics"));
}

int32_t sxl_parse_statistics(const char *text, struct sxl_statistics *statistics) {
  static const char separators[] = ", ";
  struct sxl_statistics all = {0};
  bool is_taken[SXL_MOST_STATISTICS] = {0};
  list_moments(&all);
  list_optics(&all);
  text += strspn(text, separators);
  text = *text != '\0' ? text : "num_particles,mean_x,mean_y,sigma_x,sigma_y";
  for (statistics->count = 0; *text != '\0'; text += strspn(text, separators)) {
    const size_t length = strcspn(text, separators);
    bool is_known = false;
    for (int i = 0; i < all.count; ++i) {
      if (is_meant(&all.items[i], text, length)) {
        if (!is_taken[i]) {
          statistics->items[statistics->count++] = all.items[i];
        }
        is_known = is_taken[i] = true;
      }
    }
    SXL_CHECK(is_known, SXL_ERROR_ARGUMENT,
              "stats has '%.*s', which is no statistic such as num_particles, mean_x, sigma_x, "
              "cov_x_px, nemitt_x_projected, nemitt_x or betx",
              (int)(length < 60 ? length : 60), text);
    text += length;
  }
  return SXL_OK;
}

static void need_covariance(bool needed[READINGS][READINGS], int a, int b) {
  needed[a][READ_ONE] = needed[b][READ_ONE] = needed[a < b ? a : b][a < b ? b : a] = true;
}

void sxl_find_needed_sums(const struct sxl_statistics *statistics,
                          bool needed[READINGS][READINGS]) {
  needed[READ_ONE][READ_ONE] = needed[READ_BETA_GAMMA][READ_ONE] = true;
  for (int i = 0; i < statistics->count; ++i) {
    const struct sxl_statistic *own = &statistics->items[i];
    if (own->kind <= STATISTIC_MEAN) {
      needed[own->a][READ_ONE] = true;
    } else if (own->kind <= STATISTIC_PROJECTED) {
      need_covariance(needed, own->a, own->b);
    }
    for (int a = 0; own->kind >= STATISTIC_PROJECTED && a < READ_COORDINATES; ++a) {
      for (int b = a; b < READ_COORDINATES; ++b) {
        const bool is_in_plane = a == b && (a == own->a || a == own->b);
        if (own->kind == STATISTIC_PROJECTED ? is_in_plane : a != FIELD_DELTA && b != FIELD_DELTA) {
          need_covariance(needed, a, b);
        }
      }
    }
  }
}
