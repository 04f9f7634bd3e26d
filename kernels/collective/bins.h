/* Sorts particles into a monitor's bins, and forms sums and histograms in each. */
#ifndef SXL_KERNELS_COLLECTIVE_BINS_H
#define SXL_KERNELS_COLLECTIVE_BINS_H

#include "kernels/collective/totals.h"
#include "kernels/math/constants.h"

/* What a monitor reads of a particle, after the six coordinates. */
enum {
  READ_PZETA = SXL_PHASE_SPACE,
  READ_CHARGE_RATIO,
  READ_MASS_RATIO,
  READ_BETA_GAMMA,
  READ_ONE,
  READ_WEIGHT,
  READINGS,
  READ_COORDINATES = READ_CHARGE_RATIO
};

/* Each reading alone, and each pair of coordinates. */
enum { SXL_MOST_TERMS = READ_WEIGHT + READ_COORDINATES * (READ_COORDINATES + 1) / 2 };

enum {
  BINS_OF_TIME,    /* Samples at a fixed frequency, in which every particle counts as one. */
  BINS_OF_TURNS,   /* One for each sampled turn. */
  BINS_OF_BUNCHES, /* One for each selected slot on such a turn. */
  BINS_OF_SLICES,  /* Several along each of those bunches. */
  BINS_OF_ARRIVAL  /* Slices of a coasting beam, whose particles may arrive turns early or late. */
};

/* A histogram of one coordinate. It has no cells if it is not asked for. */
struct sxl_bin_profile {
  double low, width;
  int64_t cells;
  int64_t first; /* Its first cell, among a bin's values. */
};

/* The bins lie in the order [row][bunch][slice]. The values of a bin are the sums of
 * weight * a * b for each of the terms, and then the cells of the profiles. */
struct sxl_bin_rule {
  int64_t first_id, id_count; /* As in a sampler. */
  int64_t start, stride, rows, bunches, slices;
  int64_t slots; /* The length of the array BINS_BUNCH_IN_SLOT. */
  int64_t values;
  double revolution_frequency, sampling_frequency, circumference;
  double low, spacing, width; /* The lower end of slot 0, and the sizes of slots and slices. */
  double shift_x, shift_y, roll_cos, roll_sin; /* Of the monitor, in whose frame it reads. */
  struct sxl_bin_profile profiles[READ_COORDINATES];
  int32_t kind, term_count;
  short terms[SXL_MOST_TERMS + 1][2]; /* The spare row leaves no padding. */
};

enum { BINS_BUNCH_IN_SLOT = BARRIER_ARRAYS };

/* The maxima of the first pass: the bin, its negative, and the keys of the readings' magnitudes. */
enum { BINS_LAST, BINS_MINUS_FIRST, BINS_REACHES, BINS_MAXIMA = BINS_REACHES + READINGS };

struct sxl_bins_pass {
  struct sxl_entry_range range;
  struct sxl_bin_rule rule;
  double scale[READINGS];
  double mass0, kinematic_mass;
  int64_t turn;
  int64_t first_bin; /* That of the deposit; or SXL_NONE, in the first pass. */
};

/* The cell that holds a value, or SXL_NONE. */
INLINE int64_t cell_among(double value, double low, double width, int64_t cells) {
  const double cell = floor((value - low) / width);
  return cell >= 0.0 && cell < (double)cells ? (int64_t)cell : SXL_NONE;
}

INLINE int64_t row_on_turn(const struct sxl_bin_rule *rule, int64_t turn) {
  const int64_t elapsed = turn - rule->start;
  const int64_t row = elapsed / rule->stride;
  return elapsed >= 0 && row * rule->stride == elapsed && row < rule->rows ? row : SXL_NONE;
}

/* The sample that is nearest in time. A tie goes to the one that is further from sample 0. */
INLINE int64_t bin_in_time(const struct sxl_bin_rule *rule, int64_t turn, double delay) {
  const double sample = rule->sampling_frequency *
                        ((double)(turn - rule->start) / rule->revolution_frequency + delay);
  const double rounded = floor(sample) + (sample - floor(sample) >= 0.5 ? 1.0 : 0.0);
  return sample > -0.5 && rounded < (double)rule->rows ? (int64_t)rounded : SXL_NONE;
}

/* Folds zeta into the turn on which the particle arrives. */
INLINE int64_t bin_of_arrival(const struct sxl_bin_rule *rule, int64_t turn, double *zeta) {
  const double late = -*zeta / rule->circumference;
  const double turns = floor(late + 0.5);
  const int64_t row = fabs(turns) < 1e15 ? row_on_turn(rule, turn + (int64_t)turns) : SXL_NONE;
  const int64_t slice = cell_among((late - turns + 0.5) * (double)rule->slices, 0, 1, rule->slices);
  *zeta += turns * rule->circumference;
  return row == SXL_NONE || slice == SXL_NONE ? SXL_NONE : row * rule->slices + slice;
}

/* Later slots lie at lower zeta. */
INLINE int64_t bin_in_train(const struct sxl_bin_rule *rule, const struct worker *worker,
                            int64_t row, double zeta) {
  const double slot = rule->spacing > 0.0 ? -floor((zeta - rule->low) / rule->spacing) : 0.0;
  if (!(slot >= 0.0 && slot < (double)rule->slots)) {
    return SXL_NONE;
  }
  const int64_t bunch = ((GLOBAL const int32_t *)worker->arrays[BINS_BUNCH_IN_SLOT])[(int64_t)slot];
  const int64_t slice =
      rule->kind == BINS_OF_SLICES
          ? cell_among(zeta, rule->low - slot * rule->spacing, rule->width, rule->slices)
          : 0;
  return bunch == SXL_NONE || slice == SXL_NONE
             ? SXL_NONE
             : (row * rule->bunches + bunch) * rule->slices + slice;
}

/* Takes a particle's readings, and gives its bin or SXL_NONE. */
INLINE int64_t read_into_bin(const struct sxl_bins_pass *pass, const struct worker *worker,
                             int32_t index, double *readings) {
  const struct sxl_bin_rule *rule = &pass->rule;
  if (index == SXL_NONE ||
      (rule->first_id != SXL_NONE && !is_in_subset(integer_field(worker, FIELD_PARTICLE_ID)[index],
                                                   rule->first_id, rule->id_count))) {
    return SXL_NONE;
  }
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    readings[field] = real_field(worker, field)[index];
  }
  readings[FIELD_X] -= rule->shift_x;
  readings[FIELD_Y] -= rule->shift_y;
  for (int field = FIELD_X; field <= FIELD_PX; ++field) {
    const double x = readings[field];
    const double y = readings[field + FIELD_Y];
    readings[field] = rule->roll_cos * x + rule->roll_sin * y;
    readings[field + FIELD_Y] = rule->roll_cos * y - rule->roll_sin * x;
  }
  const double p0c = real_field(worker, FIELD_P0C)[index];
  const double beta0 = p0c / sqrt(p0c * p0c + pass->kinematic_mass * pass->kinematic_mass);
  const double excess = readings[FIELD_DELTA] * (2.0 + readings[FIELD_DELTA]);
  readings[READ_PZETA] = excess / (1.0 + sqrt(1.0 + beta0 * beta0 * excess));
  readings[READ_CHARGE_RATIO] = real_field(worker, FIELD_CHARGE_RATIO)[index];
  readings[READ_MASS_RATIO] = real_field(worker, FIELD_MASS_RATIO)[index];
  readings[READ_BETA_GAMMA] = p0c / pass->mass0;
  readings[READ_ONE] = 1.0;
  readings[READ_WEIGHT] =
      rule->kind == BINS_OF_TIME ? 1.0 : real_field(worker, FIELD_WEIGHT)[index];
  /* A reading that is not finite cannot be scaled to an integer. */
  if (!(0.0 * readings[READ_PZETA] + 0.0 * readings[READ_BETA_GAMMA] == 0.0)) {
    return SXL_NONE;
  }
  if (rule->kind == BINS_OF_TIME) {
    return bin_in_time(rule, pass->turn, -readings[FIELD_ZETA] / beta0 / SPEED_OF_LIGHT);
  }
  if (rule->kind == BINS_OF_ARRIVAL) {
    return bin_of_arrival(rule, pass->turn, &readings[FIELD_ZETA]);
  }
  const int64_t row = row_on_turn(rule, pass->turn);
  return rule->kind == BINS_OF_TURNS || row == SXL_NONE
             ? row
             : bin_in_train(rule, worker, row, readings[FIELD_ZETA]);
}

INLINE void find_bin_extents(const struct sxl_bins_pass *pass, const struct worker *worker) {
  int64_t words[1 + BINS_MAXIMA]; /* The count comes first. */
  for (int word = 0; word <= BINS_MAXIMA; ++word) {
    words[word] = word == 0 ? 0 : key_of(-(double)INFINITY);
  }
  int64_t *maxima = words + 1;
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    double readings[READINGS];
    const int64_t bin =
        read_into_bin(pass, worker, live_particle(&pass->range, worker, entry), readings);
    if (bin == SXL_NONE) {
      continue;
    }
    ++words[0];
    maxima[BINS_LAST] = combine(0, maxima[BINS_LAST], bin);
    maxima[BINS_MINUS_FIRST] = combine(0, maxima[BINS_MINUS_FIRST], -bin);
    for (int a = 0; a < READINGS; ++a) {
      maxima[BINS_REACHES + a] = combine(0, maxima[BINS_REACHES + a], key_of(fabs(readings[a])));
    }
  }
  submit_tally(&pass->range, worker, words, 1 + BINS_MAXIMA);
}

/* Adds a number from [-1, 1] to the two limbs of a sum. */
/* Moves limbs to a bin's values from `first` on, and leaves them 0. */
INLINE void deposit_limbs(const struct sxl_bins_pass *pass, const struct worker *worker,
                          int64_t bin, int64_t first, int64_t *limbs, int count) {
  for (int limb = 0; limb < count; ++limb) {
    if (limbs[limb] != 0) {
      add_to_deposit(worker, 2 * ((bin - pass->first_bin) * pass->rule.values + first) + limb,
                     limbs[limb]);
      limbs[limb] = 0;
    }
  }
}

/* A worker keeps its sums while its particles share a bin, since often all do. */
INLINE void fill_bins(const struct sxl_bins_pass *pass, const struct worker *worker) {
  const struct sxl_bin_rule *rule = &pass->rule;
  int64_t limbs[2 * SXL_MOST_TERMS];
  for (int limb = 0; limb < 2 * SXL_MOST_TERMS; ++limb) {
    limbs[limb] = 0;
  }
  int64_t held = pass->first_bin;
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    double readings[READINGS];
    const int64_t bin =
        read_into_bin(pass, worker, live_particle(&pass->range, worker, entry), readings);
    if (bin == SXL_NONE) {
      continue;
    }
    if (bin != held) {
      deposit_limbs(pass, worker, held, 0, limbs, 2 * rule->term_count);
      held = bin;
    }
    const double weight = readings[READ_WEIGHT] * pass->scale[READ_WEIGHT];
    for (int a = 0; a < READ_COORDINATES; ++a) {
      const struct sxl_bin_profile profile = rule->profiles[a];
      const int64_t cell = profile.cells > 0
                               ? cell_among(readings[a], profile.low, profile.width, profile.cells)
                               : SXL_NONE;
      if (cell != SXL_NONE) {
        int64_t own[2] = {0, 0};
        add_to_limbs(own, weight * SXL_LIMB);
        deposit_limbs(pass, worker, bin, profile.first + cell, own, 2);
      }
    }
    int64_t *sum = limbs;
    for (int term = 0; term < rule->term_count; ++term, sum += 2) {
      const int a = rule->terms[term][0];
      const int b = rule->terms[term][1];
      add_to_limbs(sum, weight * (readings[a] * pass->scale[a]) * (readings[b] * pass->scale[b]) *
                            SXL_LIMB);
    }
  }
  deposit_limbs(pass, worker, held, 0, limbs, 2 * rule->term_count);
}

INLINE void pass_bins(const struct sxl_bins_pass *pass, const struct worker *worker) {
  if (pass->first_bin == SXL_NONE) {
    find_bin_extents(pass, worker);
  } else {
    fill_bins(pass, worker);
  }
}

#endif
