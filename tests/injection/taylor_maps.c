/* Faults in Taylor maps. */
#include "injection/paths.h"

static void taylor_maps(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = line_of("Multipole m knl=0,0,1; Cavity voltage=1e3 frequency=1e8");
  for_protons(line);
  OK(sxl_elements_define_knob(line, "k", "0.5"));
  OK(sxl_elements_set_expression(line, "m.knl[2]", "k * sin(k)"));
  sxl_optics *optics = NULL;
  OK(sxl_optics_create(line, &optics));
  OK(sxl_optics_set_option(optics, "betx", 1));
  OK(sxl_optics_set_option(optics, "bety", 1));
  sxl_taylor_map *maps[4] = {NULL};
  ATTEMPT(sxl_taylor_map_compute(optics, 2, "k", 2, NULL, NULL, &maps[0]));
  ATTEMPT(sxl_taylor_map_invert(maps[0], NULL, NULL, &maps[1]));
  ATTEMPT(sxl_taylor_map_compose(maps[1], maps[1], NULL, NULL, &maps[2]));
  const char *path = path_for("map");
  ATTEMPT_SAVE(path, sxl_taylor_map_save(maps[2], path));
  ATTEMPT(sxl_taylor_map_load(path, &maps[3]));
  ATTEMPT_TABLE(sxl_taylor_map_describe(maps[3], &table));
  ATTEMPT_TABLE(sxl_taylor_map_list_terms(maps[3], &table));
  double start[6] = {1e-3};
  sxl_particles *beam = NULL;
  ATTEMPT(sxl_taylor_map_evaluate(maps[3], 0, NULL, 1, start, start));
  expect_text(list_of(start, 6));
  OK(sxl_particles_create(1, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &beam));
  ATTEMPT(sxl_taylor_map_track(maps[3], 0, NULL, beam));
  expect_beam(beam);
  for (int i = 0; i < COUNT_OF(maps); ++i) {
    sxl_taylor_map_release(maps[i]);
  }
  sxl_optics_release(optics);
}

MEMORY_TEST(taylor_maps)
