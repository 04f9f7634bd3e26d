#include "support/fixtures.h"

#include <string.h>

#define PROTON_MASS 938272088.16
#define LEAD_MASS 193687272900.0

const struct species all_species[SPECIES] = {
    {"protons at 1 GeV/c", 1e9, PROTON_MASS, 1, 1, 1},
    {"protons at 7 TeV/c", 7e12, PROTON_MASS, 1, 1, 1},
    {"antiprotons at 100 keV", 13.7e6, PROTON_MASS, -1, 1, 1},
    {"electrons", 45e9, 510998.95, -1, 1, 1},
    {"lead ions", 82 * 5e9, LEAD_MASS, 82, 1, 1},
    {"deuterons among lead ions", 82 * 5e9, LEAD_MASS, 82, 0.009684, 1.0 / 82},
    {"negative ions among protons", 2e8, PROTON_MASS, 1, 1.001089, -1}};

const char *const axis_names[6] = {"x", "px", "y", "py", "zeta", "delta"};

/* A field's address never changes, so its values can be read until the next track call. */
static const void *peek(sxl_particles *beam, const char *field, int is_real) {
  double *reals = NULL;
  int64_t *integers = NULL;
  OK(is_real ? sxl_particles_view_reals(beam, field, SXL_READ, &reals)
             : sxl_particles_view_integers(beam, field, SXL_READ, &integers));
  OK(sxl_particles_end_view(beam, field, SXL_READ));
  return is_real ? (void *)reals : (void *)integers;
}

double real_of(sxl_particles *beam, const char *field, int64_t index) {
  return ((const double *)peek(beam, field, 1))[index];
}

int64_t integer_of(sxl_particles *beam, const char *field, int64_t index) {
  return ((const int64_t *)peek(beam, field, 0))[index];
}

void set_real(sxl_particles *beam, const char *field, int64_t index, double value) {
  double *values = NULL;
  OK(sxl_particles_view_reals(beam, field, SXL_WRITE, &values));
  values[index] = value;
  OK(sxl_particles_end_view(beam, field, SXL_WRITE));
}

void set_integer(sxl_particles *beam, const char *field, int64_t index, int64_t value) {
  int64_t *values = NULL;
  OK(sxl_particles_view_integers(beam, field, SXL_WRITE, &values));
  values[index] = value;
  OK(sxl_particles_end_view(beam, field, SXL_WRITE));
}

/* One view serves all, since some tests have a million particles. */
static void fill(sxl_particles *beam, const char *field, int64_t count, const void *first,
                 size_t stride) {
  double *values = NULL;
  OK(sxl_particles_view_reals(beam, field, SXL_WRITE, &values));
  for (int64_t i = 0; i < count; ++i) {
    memcpy(&values[i], (const char *)first + i * stride, sizeof *values);
  }
  OK(sxl_particles_end_view(beam, field, SXL_WRITE));
}

sxl_particles *beam_of(const struct species *species, int64_t count, const point *points) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_create(count, species->p0c, species->mass0, species->q0, &beam));
  KEEP(beam);
  fill(beam, "mass_ratio", count, &species->mass_ratio, 0);
  fill(beam, "charge_ratio", count, &species->charge_ratio, 0);
  for (int axis = 0; points != NULL && axis < 6; ++axis) {
    fill(beam, axis_names[axis], count, (const char *)points + axis * sizeof(double),
         sizeof *points);
  }
  return beam;
}

sxl_particles *copy_of_beam(sxl_particles *beam) {
  sxl_particles *copy = NULL;
  OK(sxl_particles_copy(beam, &copy));
  return KEEP(copy);
}

int64_t particles_in(const sxl_particles *beam) {
  int64_t count = 0;
  OK(sxl_particles_count(beam, &count));
  return count;
}

point point_of(sxl_particles *beam, int64_t index) {
  point result;
  for (int axis = 0; axis < 6; ++axis) {
    result.axis[axis] = real_of(beam, axis_names[axis], index);
  }
  return result;
}

struct snapshot snapshot_of(sxl_particles *beam) {
  struct snapshot snapshot = {.particles = particles_in(beam)};
  sxl_table *fields = NULL;
  OK(sxl_fields_list(&fields));
  KEEP(fields);
  for (int64_t row = 0; row < extent_of(fields, "name", 0); ++row) {
    const char *kind = text_in(fields, "kind", row);
    if (strcmp(kind, "derived") != 0) {
      __typeof__(*snapshot.field) *field = &snapshot.field[snapshot.fields++];
      field->name = text_in(fields, "name", row);
      field->is_real = strcmp(kind, "real") == 0;
      field->bits = scratch(snapshot.particles, sizeof *field->bits);
      memcpy(field->bits, peek(beam, field->name, field->is_real),
             (size_t)snapshot.particles * sizeof *field->bits);
    }
  }
  return snapshot;
}

/* Steele, Lea and Flood's SplitMix64. */
double noise(uint64_t key) {
  uint64_t bits = (key + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  const int64_t steps = (int64_t)(bits ^ bits >> 31) / 1024;
  return (double)steps * 0x1p-53;
}
