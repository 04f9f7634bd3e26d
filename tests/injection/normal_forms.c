/* Faults in normal forms. */
#include "injection/paths.h"

static void normal_forms(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = line_of("Multipole m knl=0,0,1; LineSegmentMap qx=0.334 qy=0.18");
  for_protons(line);
  sxl_optics *optics = NULL;
  sxl_taylor_map *map = NULL;
  OK(sxl_optics_create(line, &optics));
  OK(sxl_taylor_map_compute(optics, 2, "m.knl[0]", 1, NULL, NULL, &map));
  ATTEMPT_TABLE(sxl_taylor_map_compute_normal_form(map, &table));
  ATTEMPT_TABLE(sxl_optics_compute_driving_terms(optics, "f3000,h21000", &table));
  ATTEMPT_TABLE(sxl_optics_compute_response(optics, "f3000@#e", "m.knl[0]", &table));
  sxl_taylor_map_release(map);
  sxl_optics_release(optics);
}

MEMORY_TEST(normal_forms)
