/* Taylor maps on each instruction set. */
#include "internals/curves.h"
#include "taylor/maps/stretches.h"

#include <stdlib.h>

static void expect_portable_bits(const sxl_taylor_map *map) {
  struct sxl_algebra algebra;
  struct sxl_preparation preparation = {0};
  struct sxl_series *series = NULL;
  OK(sxl_algebra_open(&algebra, sxl_map_orders(map)));
  algebra.loops = &sxl_series_loops_portable;
  algebra.watch = &(struct sxl_watch){0};
  OK(sxl_series_create(&algebra, SXL_PHASE_SPACE, &series));
  OK(sxl_prepare_expansion(&map->source, sxl_map_parameters(map), &algebra.knobs, &preparation));
  OK(sxl_expand_passage(&preparation, &algebra, series, &(double){0.0}));
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    ck_assert_mem_eq(series[field].terms, map->coordinates[field].terms,
                     (size_t)algebra.size * sizeof(double));
  }
  free(series);
  sxl_preparation_free(&preparation);
  sxl_algebra_close(&algebra);
}

HOST_TEST(a_taylor_map_has_the_same_bits_without_vectors) {
  sxl_elements *line =
      line_of("Bend length=1 angle=0.1 k1=0.1 k2=1; Cavity voltage=1e6 frequency=4e8 phase=0.4;"
              "Quadrupole q length=1 k1=0.3 k1s=0.1; Sextupole length=1 k2=3 shift_y=1e-3;"
              "Bend length=1 angle=0.1 k1=0.1 k2=1");
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  sxl_optics *optics = NULL;
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_set_option(optics, "betx", 1));
  OK(sxl_optics_set_option(optics, "bety", 1));
  OK(sxl_optics_set_option(optics, "x", 1e-3));
  for (int knob_order = 0; knob_order <= 2; ++knob_order) {
    sxl_taylor_map *map = NULL;
    OK(sxl_taylor_map_compute(optics, 5 - knob_order, knob_order > 0 ? "q.k1,q.k1s" : "",
                              knob_order, NULL, NULL, &map));
    expect_portable_bits(map);
    sxl_taylor_map_release(map);
  }
  for (int order = SXL_LEAST_SHORT_ORDER; order <= SXL_MOST_SHORT_ORDER; ++order) {
    sxl_taylor_map *map = NULL;
    sxl_taylor_map *longer = NULL;
    OK(sxl_taylor_map_compute(optics, order, "", 0, NULL, NULL, &map));
    OK(sxl_taylor_map_compute(optics, SXL_MOST_SHORT_ORDER + 1, "", 0, NULL, NULL, &longer));
    expect_portable_bits(map);
    /* Short series have loops of their own, which must agree with the general ones. */
    for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      for (int i = 0; i < (int)sxl_monomials_count(SXL_PHASE_SPACE, order); ++i) {
        EXPECT_NEAR(map->coordinates[field].terms[i], longer->coordinates[field].terms[i], 1e-11);
      }
    }
    sxl_taylor_map_release(map);
    sxl_taylor_map_release(longer);
  }
  sxl_optics_release(optics);
}
