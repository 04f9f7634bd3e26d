/* Rings whose optics are known, and short ways to compute them. */
#ifndef SXL_TESTS_OPTICS_H
#define SXL_TESTS_OPTICS_H

#include "support/support.h"

struct request {
  bool six_d;
  double delta;
};

static inline int32_t compute(sxl_elements *line, struct request request, sxl_table **twiss) {
  sxl_optics *optics = NULL;
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_set_option(optics, "synchrotron_motion", request.six_d));
  OK(sxl_optics_set_option(optics, "delta", request.delta));
  const int32_t status = sxl_optics_compute(optics, twiss);
  sxl_optics_release(optics);
  return status;
}

static inline const sxl_table *twiss_for(sxl_elements *line, struct request request) {
  sxl_table *twiss = NULL;
  OK(compute(line, request, &twiss));
  return KEEP(twiss);
}

static inline const sxl_table *twiss_4d(sxl_elements *line) {
  return twiss_for(line, (struct request){.six_d = false});
}

/* A single value, or a column's value at the start. */
static inline double first(const sxl_table *twiss, const char *name) {
  return reals_in(twiss, name)[0];
}

enum { CELLS = 7 };
#define HALF_CELL 4.0
#define CIRCUMFERENCE (2 * CELLS * HALF_CELL)

/* Thin FODO cells, from the middle of a focusing lens, with thin bends at the lenses. */
static inline void add_cells(sxl_elements *line, double focusing, double defocusing, double angle) {
  for (int cell = 0; cell < CELLS; ++cell) {
    add(line,
        "Multipole knl=0,%a; Drift length=%a model=expanded; Multipole knl=%a hxl=%a; Multipole "
        "knl=0,%a;"
        "Drift length=%a model=expanded; Multipole knl=%a hxl=%a; Multipole knl=0,%a",
        focusing / 2, HALF_CELL, angle, angle, -defocusing, HALF_CELL, angle, angle, focusing / 2);
  }
}

static inline sxl_elements *fodo(double focusing, double defocusing, double angle) {
  sxl_elements *line = line_of("Marker start");
  add_cells(line, focusing, defocusing, angle);
  return line;
}

/* Coupled in all three planes, non-linear, and off its axis. */
static inline sxl_elements *rough_ring(void) {
  sxl_elements *line = fodo(0.3, 0.27, 0.05);
  add(line, "Multipole knl=1e-3,0,0.5 ksl=-5e-4,0.02; Drift length=0.5;"
            "Cavity voltage=2e5 frequency=3e7 lag=10");
  return line;
}

#endif
