/* Xsuite's EnergyProgram: a reference momentum that is linear in time between knots. */
#ifndef SXL_LATTICE_ENERGY_PROGRAM_H
#define SXL_LATTICE_ENERGY_PROGRAM_H

#include "base/error.h"

struct sxl_knot {
  double time, p0c;
};

/* A zeroed program stands for none. */
struct sxl_energy_program {
  struct sxl_knot *knots;
  double *distances; /* The distance that the reference has gone at each knot. */
  int64_t count;
  double mass0;
};

/* Copies and checks the knots. `program` must be empty, and is to be freed even after a failure. */
int32_t sxl_energy_program_set(struct sxl_energy_program *program, const struct sxl_knot *knots,
                               int64_t count, double mass0);

/* As sxl_energy_program_set(). `from` may be empty. */
int32_t sxl_energy_program_copy(const struct sxl_energy_program *from,
                                struct sxl_energy_program *to);

/* The momentum once the reference has gone a distance that the program covers. */
double sxl_energy_program_at(const struct sxl_energy_program *program, double distance);

/* The time that the reference takes for that distance. */
double sxl_energy_program_time(const struct sxl_energy_program *program, double distance);

/* Fails unless the program covers the whole turn. */
int32_t sxl_energy_program_check(const struct sxl_energy_program *program, double circumference,
                                 int64_t turn);

/* Gives the momentum at the start of a turn, which holds for the whole turn. `zeta_shift` is then
 * to be added to zeta, since the turn does not take the time that this momentum would need. */
int32_t sxl_energy_program_on(const struct sxl_energy_program *program, double circumference,
                              int64_t turn, double *p0c, double *zeta_shift);

void sxl_energy_program_free(struct sxl_energy_program *program);

#endif
