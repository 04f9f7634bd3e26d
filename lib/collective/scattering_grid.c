#include "collective/scattering_grid.h"

#include <string.h>

/* The nodes are the doubles with four bits of mantissa: 16 to an octave, for an error of 1e-3. */
enum { DROPPED_BITS = 48 };

static double value_at(int64_t node) {
  return (union sxl_word){.integer = node << DROPPED_BITS}.number;
}

static const struct sxl_scattering_means *means_at(struct sxl_scattering_grid *grid,
                                                   const struct sxl_scattering *element,
                                                   const double *tables, const int64_t *at) {
  for (int64_t i = 0; i < grid->computed && i < KEPT_NODES; ++i) {
    const struct sxl_scattering_node *node = &grid->nodes[i];
    if (node->table == element->table && node->revision == element->revision &&
        memcmp(node->at, at, sizeof node->at) == 0) {
      return &node->means;
    }
  }
  struct sxl_scattering_node *node = &grid->nodes[grid->computed++ % KEPT_NODES];
  *node = (struct sxl_scattering_node){
      element->table,
      element->revision,
      {at[0], at[1], at[2]},
      sxl_integrate_scattering((const struct sxl_ring_sample *)(tables + element->table),
                               element->samples, value_at(at[0]),
                               (double[]){1.0, value_at(at[1]), value_at(at[2])})};
  return &node->means;
}

struct sxl_scattering_means sxl_interpolate_scattering(struct sxl_scattering_grid *grid,
                                                       const struct sxl_scattering *element,
                                                       const double *tables,
                                                       const struct sxl_scattering_beam *beam) {
  const double point[GRID_AXES] = {beam->gamma, beam->variances[1] / beam->variances[0],
                                   beam->variances[2] / beam->variances[0]};
  struct sxl_scattering_means sum = {0};
  for (int corner = 0; corner < 1 << GRID_AXES; ++corner) {
    int64_t at[GRID_AXES];
    double weight = 1.0;
    for (int axis = 0; axis < GRID_AXES; ++axis) {
      const int64_t below = (union sxl_word){.number = point[axis]}.integer >> DROPPED_BITS;
      const double part = (point[axis] - value_at(below)) / (value_at(below + 1) - value_at(below));
      const bool is_above = (corner >> axis & 1) != 0;
      at[axis] = below + is_above;
      weight *= is_above ? part : 1.0 - part;
    }
    const struct sxl_scattering_means *means = means_at(grid, element, tables, at);
    for (int mode = 0; mode < SCATTERING_MODES; ++mode) {
      sum.diffusion[mode] += weight * means->diffusion[mode];
      sum.friction[mode] += weight * means->friction[mode];
    }
    memcpy(sum.beta, means->beta, sizeof sum.beta);
    memcpy(sum.dispersion, means->dispersion, sizeof sum.dispersion);
  }
  return sum;
}
