/* Files of Taylor maps. */
#include "fuzz/fuzz.h"

static void use_map(const sxl_taylor_map *map) {
  double start[6] = {1e-3};
  sxl_table *table = NULL;
  sxl_taylor_map *other = NULL;
  OK(sxl_taylor_map_describe(map, &table));
  sxl_table_release(table);
  OK(sxl_taylor_map_list_terms(map, &table));
  sxl_table_release(table);
  OK(sxl_taylor_map_evaluate(map, 0, NULL, 1, start, start));
  succeeded(sxl_taylor_map_track(map, 0, NULL, busy_beam(2, NULL)));
  if (succeeded(sxl_taylor_map_invert(map, NULL, NULL, &other))) {
    sxl_taylor_map_release(other);
  }
  if (succeeded(sxl_taylor_map_compose(map, map, NULL, NULL, &other))) {
    sxl_taylor_map_release(other);
  }
  if (succeeded(sxl_taylor_map_compute_normal_form(map, &table))) {
    sxl_table_release(table);
  }
  OK(sxl_taylor_map_save(map, path_for("again")));
  OK(sxl_taylor_map_load(path_for("again"), &other));
  sxl_taylor_map_release(other);
}

static bool read_map(struct bytes input) {
  sxl_taylor_map *map = NULL;
  if (!succeeded(sxl_taylor_map_load(checksummed_file_of(input), &map))) {
    return false;
  }
  use_map(map);
  sxl_taylor_map_release(map);
  return true;
}

static void make_maps(seed_sink sink) {
  static const char *const knobs[] = {"", "m.knl[1]", "m.knl[0],m.knl[2]"};
  sxl_elements *line = line_of("Multipole m knl=0,0.1,1; LineSegmentMap length=1 qx=0.31 qy=0.18");
  sxl_optics *optics = NULL;
  OK(sxl_elements_set_reference(line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  OK(sxl_optics_create(line, &optics));
  for (int i = 0; i < 2 * COUNT_OF(knobs); ++i) {
    sxl_taylor_map *map = NULL;
    OK(sxl_taylor_map_compute(optics, 1 + i % 2, knobs[i / 2], i / 2, NULL, NULL, &map));
    OK(sxl_taylor_map_save(map, path_for("seed")));
    sxl_taylor_map_release(map);
    sink(bytes_in(path_for("seed")));
  }
  sxl_optics_release(optics);
}

const struct reader taylor_map_reader = {"taylor_map", read_map, make_maps, list_fields,
                                         mutate_sections};
