/* Faults while lines are described, edited and compiled. */
#include "injection/paths.h"

static void catalogues(sxl_controller *controller) {
  sxl_controller *other = NULL;
  void *array = NULL;
  ATTEMPT(sxl_controller_create("cpu", &other));
  KEEP(other);
  ATTEMPT(sxl_controller_set_ranks(other, 0, 1, NULL, NULL));
  ATTEMPT_TABLE(sxl_controller_describe(controller, &table));
  ATTEMPT_TABLE(sxl_types_list(&table));
  ATTEMPT_TABLE(sxl_types_describe("Drift", &table));
  ATTEMPT_TABLE(sxl_fields_list(&table));
  ATTEMPT(sxl_array_allocate(8, &array));
  sxl_array_free(array);
}

static void editing(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = NULL;
  sxl_elements *copy = NULL;
  ATTEMPT(sxl_elements_create(&line));
  KEEP(line);
  for (int i = 0; i < 12; ++i) {
    ATTEMPT(sxl_elements_append(line, "Drift", NULL, NULL));
    ATTEMPT(sxl_elements_repeat(line, i, "Drift_0"));
  }
  ATTEMPT(sxl_elements_define(line, "Bend", "b"));
  ATTEMPT(sxl_elements_set_number(line, "b", "length", 2));
  ATTEMPT(sxl_elements_set_number(line, "b", "k0", 0.1));
  ATTEMPT(sxl_elements_set_array(line, "b", "knl", 2, (const double[]){0, 0.1}));
  ATTEMPT(sxl_elements_set_text(line, "b", "model", "bend-kick-bend"));
  ATTEMPT(sxl_elements_insert(line, 1, "Replica", "r"));
  ATTEMPT(sxl_elements_set_text(line, "r", "parent_name", "b"));
  ATTEMPT(sxl_elements_insert(line, 0, "UserElement", "u"));
  ATTEMPT(sxl_elements_set_text(line, "u", "source", "px += k;"));
  ATTEMPT(sxl_elements_set_text(line, "u", "parameter_names", "j,k"));
  ATTEMPT(sxl_elements_set_number(line, "u", "k", 1e-3));
  ATTEMPT(sxl_elements_remove(line, 4, 20));
  ATTEMPT(sxl_elements_configure_radiation(line, "mean"));
  ATTEMPT(sxl_elements_copy(line, &copy));
  KEEP(copy);
  ATTEMPT_TABLE(sxl_elements_describe(copy, &table));
  ATTEMPT_TABLE(sxl_elements_summarize(copy, &table));
  expect_line(copy);
}

static void knobs(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = for_protons(line_of("Multipole m; Quadrupole q length=1"));
  sxl_elements *loaded = NULL;
  const char *path = path_for("knobs.sxl");
  double value = 0.0;
  ATTEMPT(sxl_elements_define_knob(line, "k", "0.1"));
  ATTEMPT(sxl_elements_define_knob(line, "spare", "k"));
  ATTEMPT(sxl_elements_define_function(line, "f", 2, (double[]){0, 1}, (double[]){0, 1}));
  ATTEMPT(sxl_elements_set_expression(line, "q.k1", "k * (1 + f(t_turn_s))"));
  ATTEMPT(sxl_elements_set_expression(line, "m.knl[1]", "-q.k1 * q.length"));
  sxl_elements *copy = copy_of_line(line);
  ATTEMPT(sxl_elements_set_number(copy, "q", "k1", 0.5));
  ATTEMPT(sxl_elements_copy_knobs(copy, line));
  add(line, "Quadrupole twin k1=0.1");
  ATTEMPT(sxl_elements_copy_expressions(line, "twin", "q"));
  add(line, "Quadrupole twin:2");
  ATTEMPT(sxl_elements_set_expression(line, "twin.k1", "+= k"));
  ATTEMPT(sxl_elements_set_knob(line, "tw.*.k1s", 0.5));
  ATTEMPT(sxl_elements_get_knob(line, "TWIN.k1s", &value));
  ATTEMPT(sxl_elements_remove_knob(line, "spare"));
  ATTEMPT(sxl_elements_set_knob(line, "k", 0.2));
  ATTEMPT(sxl_elements_set_number(line, "q", "length", 2));
  ATTEMPT(sxl_elements_define_function(line, "f", 1, (double[]){0}, (double[]){1}));
  ATTEMPT(sxl_elements_get_knob(line, "m.ksl[0]", &value));
  ATTEMPT_TABLE(sxl_elements_describe_knobs(line, NULL, &table));
  ATTEMPT_TABLE(sxl_elements_trace_knob(line, "k", &table));
  ATTEMPT_TABLE(sxl_elements_summarize(line, &table));
  ATTEMPT(sxl_elements_save(line, path));
  ATTEMPT(sxl_elements_load(path, NULL, &loaded));
  expect_line(KEEP(loaded));
}

static void compiling(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = for_protons(line_of("Marker"));
  add_common_ops(line);
  add_thick_ops(line);
  add_beam_field_ops(line);
  ATTEMPT_TABLE(sxl_elements_summarize(line, &table));
}

static void geometry(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = for_protons(line_of("Bend length=1 angle=0.1 edge_entry_angle=0.1; "
                                           "Drift length=1; Quadrupole length=1 rot_x_rad=1e-3"));
  sxl_elements *cycled = NULL;
  sxl_elements *reversed = NULL;
  sxl_table *selection = NULL;
  int64_t place = 0;
  ATTEMPT(sxl_elements_select(line, ".*", "Bend|Quad.+", NULL, &selection));
  KEEP(selection);
  double values[] = {0.01, 0.02};
  ATTEMPT(sxl_elements_set_selected(line, selection, "knl[1]", 2, values));
  ATTEMPT(sxl_elements_set_selected_text(line, selection, "shift_s", "1e-3 * 2"));
  ATTEMPT(sxl_elements_set_selected_text(line, selection, "integrator", "teapot"));
  ATTEMPT(sxl_elements_get_selected(line, selection, "shift_s", 2, values));
  ATTEMPT(sxl_elements_slice(line, selection, "teapot", 2, INFINITY));
  ATTEMPT(sxl_elements_cut(line, 1, (const double[]){1.5}));
  ATTEMPT(sxl_elements_define(line, "Marker", "m"));
  ATTEMPT(sxl_elements_place_at(line, 0.5, "m", &place));
  ATTEMPT(sxl_elements_cycle(line, place, &cycled));
  KEEP(cycled);
  ATTEMPT(sxl_elements_reverse(cycled, 1, &reversed));
  KEEP(reversed);
  ATTEMPT_TABLE(sxl_elements_survey(reversed, 1, 0, 0, 0, 0, 0, 0, &table));
  expect_line(reversed);
}

MEMORY_TEST(catalogues)
MEMORY_TEST(editing)
MEMORY_TEST(geometry)
MEMORY_TEST(knobs)
MEMORY_TEST(compiling)
