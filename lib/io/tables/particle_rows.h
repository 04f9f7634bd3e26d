/* Makes a set from a file's particles, which may be given by Xsuite's quantities. */
#ifndef SXL_IO_TABLES_PARTICLE_ROWS_H
#define SXL_IO_TABLES_PARTICLE_ROWS_H

#include "base/name_list.h"
#include "lattice/elements.h"
#include "particles/particles.h"

/* clang-format off */
/* X(NAME, name): what Xsuite holds of a particle besides our stored fields. Those from RPP on
 * follow from the others, or have no bearing on the orbit. */
#define SXL_XSUITE_QUANTITIES(X) \
  X(PARENT, "parent_particle_id") X(START, "start_tracking_at_element") \
  X(MASS0, "mass0") X(Q0, "q0") X(CHI, "chi") X(PZETA, "pzeta") X(PTAU, "ptau") \
  X(ENERGY0, "energy0") X(GAMMA0, "gamma0") X(BETA0, "beta0") \
  X(RPP, "rpp") X(RVV, "rvv") X(S, "s") X(AX, "ax") X(AY, "ay") X(PDG_ID, "pdg_id") \
  X(SPIN_X, "spin_x") X(SPIN_Y, "spin_y") X(SPIN_Z, "spin_z") \
  X(ANOMALY, "anomalous_magnetic_moment") \
  X(T_SIM, "t_sim") X(TIME, "time_s") X(TURNS, "reference_turns") \
  X(RNG_1, "_rng_s1") X(RNG_2, "_rng_s2") X(RNG_3, "_rng_s3") X(RNG_4, "_rng_s4") \
  X(CAPACITY, "_capacity") X(ACTIVE, "_num_active_particles") X(LOST, "_num_lost_particles")

/* The stored fields keep their numbers, and the other quantities follow them. */
#define SXL_QUANTITY_ID(NAME, name) QUANTITY_##NAME,
enum { QUANTITY_LAST_FIELD = SXL_FIELDS - 1, SXL_XSUITE_QUANTITIES(SXL_QUANTITY_ID) QUANTITIES };
/* clang-format on */

#define QUANTITY_BIT(quantity) (UINT64_C(1) << (quantity))

static inline bool sxl_is_integer_quantity(int quantity) {
  return quantity >= SXL_REAL_FIELDS && quantity <= QUANTITY_START;
}

/* Writes the names of all quantities to `names`, and returns them as a list. */
struct sxl_name_list sxl_list_quantities(const char *names[QUANTITIES]);

struct sxl_particle_row {
  uint64_t given;
  union sxl_word values[QUANTITIES];
};

struct sxl_particle_loading {
  struct sxl_reference reference;
  bool is_xsuites; /* The file's unused rows are left out. */
  sxl_particles *particles;
  int64_t stored;
};

/* Makes room for `count` rows. The caller releases the particles, even after a failure. */
int32_t sxl_begin_particles(struct sxl_particle_loading *loading, int64_t count);

/* Completes the stored fields of a row from its other quantities, checks them and stores them. */
int32_t sxl_store_particle(struct sxl_particle_loading *loading, struct sxl_particle_row *row);

/* Cuts the set to the rows that were stored. */
int32_t sxl_end_particles(struct sxl_particle_loading *loading);

#endif
