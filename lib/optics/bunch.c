#include "optics/bunch.h"

#include "particles/particles.h"

/* Random numbers reach 8.5 sigma, and an envelope is at most about 1.6 times as wide. */
#define REACH 14.0

/* A bunch whose energy is below this fraction of a hump's stays on one side of the hump. */
#define COLD 0.02

enum { POSITION_STEPS = 256, MOMENTUM_STEPS = 48, BISECTIONS = 56 };

/* size^2 = position * <zeta^2> + momentum * <p^2>. */
struct measure {
  double position, momentum;
};

static struct measure measure_of(const struct sxl_matrix *normalizer, enum sxl_field field) {
  const double position =
      normalizer->at[field][FIELD_ZETA] / normalizer->at[FIELD_ZETA][FIELD_ZETA];
  const double momentum =
      normalizer->at[field][FIELD_DELTA] / normalizer->at[FIELD_ZETA][FIELD_ZETA];
  return (struct measure){position * position, momentum * momentum};
}

/* The greatest distance towards `edge` at which the potential is below `level`. */
static double extent_below(const struct sxl_well *well, double edge, double level) {
  int cell = WELL_CELLS;
  while (cell > 0 && sxl_potential_at(well, edge * cell / WELL_CELLS) > level) {
    --cell;
  }
  double inside = edge * cell / WELL_CELLS;
  double outside = cell < WELL_CELLS ? edge * (cell + 1) / WELL_CELLS : edge;
  for (int i = 0; i < BISECTIONS; ++i) {
    const double middle = 0.5 * (inside + outside);
    *(sxl_potential_at(well, middle) > level ? &outside : &inside) = middle;
  }
  return fabs(outside);
}

static void tabulate(const struct sxl_well *well, struct sxl_rim rim, struct sxl_bunch *bunch) {
  const double unit = bunch->unit;
  const double level = 0.5 * REACH * REACH * unit * unit;
  const double left = extent_below(well, -rim.left, level);
  const double right = extent_below(well, rim.right, level);
  double least_ratio = INFINITY;
  double least = 0.0;
  for (int node = 0; node < BUCKET_NODES; ++node) {
    const double zeta = (node < BUCKET_CELLS ? left : right) * (node - BUCKET_CELLS) / BUCKET_CELLS;
    if (node != BUCKET_CELLS) {
      const double potential = sxl_potential_at(well, zeta);
      bunch->ratios[node] = 2.0 * potential / (zeta * zeta);
      least_ratio = fmin(least_ratio, bunch->ratios[node]);
      least = fmin(least, potential / (unit * unit));
    }
  }
  bunch->ratios[BUCKET_CELLS] =
      0.5 * (bunch->ratios[BUCKET_CELLS - 1] + bunch->ratios[BUCKET_CELLS + 1]);
  /* zeta is sampled under a Gaussian or a flat envelope, whichever rejects fewer draws. */
  const double envelope = least_ratio > 0.0 ? 1.0 / sqrt(least_ratio) : INFINITY;
  const bool is_bell = sqrt(TWO_PI) * envelope * unit < left + right;
  bunch->bucket = (struct sxl_bucket){left / unit, right / unit, rim.separatrix / (unit * unit),
                                      is_bell ? envelope : least};
}

struct sums {
  double weight, position, squared_position, squared_momentum;
};

static void add_slice(struct sums *sums, double zeta, double potential, double separatrix) {
  const double step = fmin(sqrt(2.0 * (separatrix - potential)), REACH) / MOMENTUM_STEPS;
  const double at_edge = sxl_exp(-separatrix);
  for (int i = 0; i < MOMENTUM_STEPS; ++i) {
    const double p = (i + 0.5) * step;
    const double weight = (sxl_exp(-potential - 0.5 * p * p) - at_edge) * step;
    sums->weight += weight;
    sums->position += weight * zeta;
    sums->squared_position += weight * zeta * zeta;
    sums->squared_momentum += weight * p * p;
  }
}

static double size_of(const struct sxl_bunch *bunch, struct measure measure) {
  const struct sxl_bucket *bucket = &bunch->bucket;
  const double step = (bucket->left + bucket->right) / POSITION_STEPS;
  struct sums sums = {0};
  for (int i = 0; i < POSITION_STEPS; ++i) {
    const double zeta = (i + 0.5) * step - bucket->left;
    const double potential = bucket_potential(bucket, bunch->ratios, zeta);
    if (potential < bucket->separatrix) {
      add_slice(&sums, zeta, potential, bucket->separatrix);
    }
  }
  const double mean = sums.position / sums.weight;
  return bunch->unit * sqrt(measure.position * (sums.squared_position / sums.weight - mean * mean) +
                            measure.momentum * sums.squared_momentum / sums.weight);
}

double sxl_size_of_bunch(const struct sxl_bunch *bunch, const struct sxl_matrix *normalizer,
                         enum sxl_field field) {
  const struct measure measure = measure_of(normalizer, field);
  return bunch->bucket.left > 0.0 ? size_of(bunch, measure)
                                  : bunch->unit * sqrt(measure.position + measure.momentum);
}

/* Describes the bunch with the given unit, and returns its size. */
static double size_for(const struct sxl_well *well, struct sxl_rim rim, struct measure measure,
                       double unit, struct sxl_bunch *bunch) {
  bunch->unit = unit;
  tabulate(well, rim, bunch);
  return size_of(bunch, measure);
}

/* The least unit of a bunch that fills both sides of a hump, or 0 if there is no hump. */
static double least_unit(const struct sxl_well *well) {
  return well->inner.left > 0.0 ? sqrt(COLD * (well->inner.separatrix - well->bottom)) : 0.0;
}

int32_t sxl_fit_bunch(const struct sxl_well *well, const struct sxl_matrix *normalizer,
                      enum sxl_field field, double wanted, struct sxl_bunch *bunch) {
  const struct measure measure = measure_of(normalizer, field);
  const double linear = wanted / sqrt(measure.position + measure.momentum);
  if (well->bucket.left == 0.0) {
    *bunch = (struct sxl_bunch){.unit = linear};
    return SXL_OK;
  }
  double low = least_unit(well);
  const double least = low > 0.0 ? size_for(well, well->bucket, measure, low, bunch) : 0.0;
  const struct sxl_rim rim = wanted < least ? well->inner : well->bucket;
  /* Beyond this unit the bunch hardly grows, and nearly every random draw would be rejected. */
  double high = sqrt(rim.separatrix);
  const double greatest = size_for(well, rim, measure, high, bunch);
  SXL_CHECK(wanted <= greatest || wanted >= least, SXL_ERROR_ARGUMENT,
            "sigma_%s is %g, but a hump divides the RF bucket: a bunch on one side has at most "
            "%.3g, and one on both at least %.3g",
            sxl_fields[field].name, wanted, greatest, least);
  SXL_CHECK(wanted <= greatest, SXL_ERROR_ARGUMENT,
            "sigma_%s is %g, but the RF bucket holds at most %.3g", sxl_fields[field].name, wanted,
            greatest);
  low = low > 0.0 && wanted >= least ? low : fmin(1e-6 * linear, high);
  for (int i = 0; i < BISECTIONS; ++i) {
    const double unit = sqrt(low * high);
    *(size_for(well, rim, measure, unit, bunch) < wanted ? &low : &high) = unit;
  }
  return SXL_OK;
}

double sxl_bunch_length(const struct sxl_well *well, const struct sxl_matrix *normalizer,
                        double sigma_delta) {
  const struct measure spread = measure_of(normalizer, FIELD_DELTA);
  const double unit = sigma_delta / sqrt(spread.position + spread.momentum);
  if (well->bucket.left == 0.0 || unit == 0.0) {
    return unit;
  }
  const struct sxl_rim rim = unit < least_unit(well) ? well->inner : well->bucket;
  struct sxl_bunch bunch;
  return unit * unit < rim.separatrix
             ? size_for(well, rim, measure_of(normalizer, FIELD_ZETA), unit, &bunch)
             : NAN;
}
