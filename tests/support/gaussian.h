/* What the tests of space charge and of beam-beam expect, from first principles. */
#ifndef SXL_TESTS_GAUSSIAN_H
#define SXL_TESTS_GAUSSIAN_H

#include "support/support.h"

/* e / (2 pi epsilon0), in volt metres, with Xsuite's constants. */
#define LINE_VOLTS (1.60217662e-19L / (2 * PI * 8.854187817620e-12L))

/* The field along x of a Gaussian beam with the sizes a and b, which far away is 1 / r. This is
 * Kheifets's integral, by the trapezoidal rule in log t. */
static inline long double gaussian_field_x(long double a, long double b, long double x,
                                           long double y) {
  const long double step = 0.2L;
  long double sum = 0;
  for (int i = -260; i <= 260; ++i) {
    const long double t = a * b * expl(i * step);
    const long double width = a * a + t;
    const long double height = b * b + t;
    sum += t * expl(-(x * x / width + y * y / height) / 2) / (width * sqrtl(width * height));
  }
  return x * sum * step / 2;
}

static inline const sxl_table *optics_of(sxl_elements *ring, const struct species *species) {
  sxl_optics *optics = NULL;
  sxl_table *twiss = NULL;
  OK(sxl_elements_set_reference(ring, species->p0c, species->mass0, species->q0));
  OK(sxl_optics_create(ring, &optics));
  OK(sxl_optics_compute(optics, &twiss));
  sxl_optics_release(optics);
  return KEEP(twiss);
}

static inline int32_t compile_line(const sxl_elements *line) {
  sxl_table *summary = NULL;
  const int32_t status = sxl_elements_summarize(line, &summary);
  sxl_table_release(summary);
  return status;
}

static inline sxl_elements *saved_and_loaded(const sxl_elements *line) {
  sxl_elements *loaded = NULL;
  OK(sxl_elements_save(line, path_for("line.json")));
  OK(sxl_elements_load(path_for("line.json"), NULL, &loaded));
  return KEEP(loaded);
}

#endif
