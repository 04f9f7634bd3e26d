/* Jets along a line: visits, losses, users' elements and the observer. */
#include "internals/curves.h"

struct visits {
  int64_t count;
  double x[8], slope[8];
};

static void note(void *context, int64_t place, const struct sxl_jet *jet) {
  struct visits *visits = context;
  ++visits->count;
  visits->x[place] = jet->point[0][FIELD_X];
  visits->slope[place] = jet->matrix[0][FIELD_X][FIELD_PX];
}

HOST_TEST(a_trace_visits_each_place_of_its_range) {
  const struct sxl_flow flow =
      flow_of(line_of("Drift length=8 model=expanded; Drift length=1 model=expanded; Marker; Drift "
                      "length=2 model=expanded; Drift length=4 model=expanded"));
  struct sxl_jet jet = jet_at(&flow, (point){.px = 0x1p-10});
  struct visits visits = {0};
  OK(sxl_jet_trace(&flow, 1, 4, &jet, note, &visits));
  EXPECT_EQUAL(visits.count, 4);
  static const double positions[] = {0, 0, 1, 1, 3};
  for (int place = 1; place <= 4; ++place) {
    EXPECT_NEAR(visits.slope[place], positions[place], 0.0);
    EXPECT_NEAR(visits.x[place], positions[place] * 0x1p-10, 0.0);
  }
}

HOST_TEST(a_loss_names_its_element_and_leaves_the_jet_at_its_entrance) {
  sxl_elements *line = line_of(
      "Drift length=1 model=expanded; LimitRect jaw max_x=0.01; Drift length=1 model=expanded");
  for (int i = 0; i < 100; ++i) {
    add(line, "Drift d%d length=2 model=expanded", i);
  }
  const struct sxl_flow flow = flow_of(line);
  static const struct {
    double px;
    const char *name;
    int64_t place;
  } cases[] = {{0.02, "'jaw'", 1}, {-0x1p-7, "'d63'", 66}, {-0x1p-9, NULL, 103}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    const point start = {.px = cases[i].px};
    struct sxl_jet jet = jet_at(&flow, start);
    struct expansion found;
    if (cases[i].name != NULL) {
      EXPECT_ERROR(sxl_jet_advance(&flow, 0, line->count, &jet), SXL_ERROR_NO_SOLUTION,
                   cases[i].name);
      EXPECT_ERROR(expand_curve(&flow, (struct curve){.start = start}, 1, &found),
                   SXL_ERROR_NO_SOLUTION, cases[i].name);
    } else {
      OK(sxl_jet_advance(&flow, 0, line->count, &jet));
      OK(expand_curve(&flow, (struct curve){.start = start}, 1, &found));
    }
    EXPECT_EQUAL(jet.place, cases[i].place);
    EXPECT_NEAR(jet.point[0][FIELD_X], cases[i].px * flow.code->positions[jet.place], 1e-15);
  }
}

HOST_TEST(a_line_that_follows_the_turn_is_refused) {
  const struct sxl_flow flow = flow_of(
      line_of("Multipole m knl=0,0.1; Drive targets=m attribute=knl[1] amplitudes=0.1 tunes=0.3"));
  struct sxl_jet jet = jet_at(&flow, generic_point);
  EXPECT_ERROR(sxl_jet_advance(&flow, 0, 2, &jet), SXL_ERROR_UNSUPPORTED, "follows the turn");
}

/* The thin octupole knl[3] = 6000. */
static void octupole(void *user, int64_t count, double **v, const double *constants,
                     int64_t parameter_count, const double *parameters, int64_t table_count,
                     const double *table) {
  (void)user, (void)constants, (void)parameter_count, (void)parameters, (void)table_count,
      (void)table;
  for (int64_t i = 0; i < count; ++i) {
    const double x = v[SXL_VARIABLE_X][i];
    const double y = v[SXL_VARIABLE_Y][i];
    v[SXL_VARIABLE_PX][i] -= 1e3 * x * (x * x - 3 * y * y);
    v[SXL_VARIABLE_PY][i] += 1e3 * y * (3 * x * x - y * y);
  }
}

HOST_TEST(a_users_element_has_the_derivatives_of_the_magnet_that_it_copies) {
  const struct curve curve = {.start = {.x = 1e-3, .px = 1e-4, .y = -2e-3},
                              .direction = beam_sizes};
  struct expansion expected;
  struct sxl_flow flow =
      flow_of(line_of("Drift length=1 model=expanded; Multipole knl=0,0,0,6000"));
  OK(expand_curve(&flow, curve, SXL_DIFFERENCED_ORDER, &expected));
  for (int transverse = 0; transverse < 2; ++transverse) {
    sxl_elements *line =
        line_of("Drift length=1 model=expanded; UserElement own transverse=%d", transverse);
    OK(sxl_elements_set_function(line, "own", octupole, NULL));
    flow = flow_of(line);
    struct expansion found;
    OK(expand_curve(&flow, curve, SXL_DIFFERENCED_ORDER, &found));
    static const double tolerances[] = {1e-15, 1e-11, 1e-9, 1e-8};
    for (int k = 0; k <= SXL_DIFFERENCED_ORDER; ++k) {
      EXPECT_NEAR(distance(found.terms[k], expected.terms[k]), 0.0, tolerances[k]);
    }
  }
}

static void observe(void *context, const struct sxl_jet *jet, const double *parameters) {
  struct visits *visits = context;
  visits->x[visits->count] = parameters[0];
  visits->slope[visits->count++] =
      jet->matrix[0][FIELD_X][FIELD_PX] + jet->matrix[0][FIELD_DELTA][FIELD_DELTA];
}

HOST_TEST(the_observer_sees_all_columns_inside_a_step) {
  sxl_elements *line = line_of(
      "Drift length=1 model=expanded; UserElement own parameters=7; Drift length=2 model=expanded");
  OK(sxl_elements_set_function(line, "own", octupole, NULL));
  OK(sxl_elements_repeat(line, 3, "own"));
  struct sxl_flow flow = flow_of(line);
  struct visits visits = {0};
  line->observer = line->places[1];
  flow.observe = observe;
  flow.context = &visits;
  struct sxl_jet jet = jet_at(&flow, (point){.x = 1e-3});
  OK(sxl_jet_advance(&flow, 0, 4, &jet));
  line->observer = NULL;
  EXPECT_EQUAL(visits.count, 2);
  EXPECT_NEAR(visits.x[1], 7.0, 0.0);
  EXPECT_NEAR(visits.slope[0], 2.0, 0.0);
  EXPECT_NEAR(visits.slope[1], 4.0, 0.0);
  EXPECT_NEAR(jet.point[0][FIELD_PX], 0.0, 0.0);
}

HOST_TEST(a_part_of_a_segment_is_one_step_where_no_limit_is_tested) {
  sxl_elements *line =
      line_of("Drift length=8 model=expanded; Drift length=1 model=expanded; Multipole knl=0,0.5; "
              "Drift length=2 model=expanded; Drift length=4 model=expanded");
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  const struct sxl_flow flow = flow_of(line);
  struct sxl_recorded_particle particle = {.place = 1,
                                           .point = {[FIELD_PX] = 0x1p-10, [FIELD_P0C] = 1e9},
                                           .constants = FIELD_BIT(FIELD_DELTA)};
  struct sxl_step_tape tape = {0};
  OK(sxl_record_step(&flow, 4, &particle, &tape));
  const int32_t delta_is_used = tape.nodes[FIELD_DELTA].last_use != SXL_NONE;
  sxl_step_tape_free(&tape);
  EXPECT_EQUAL(particle.place, 4);
  EXPECT_NEAR(particle.point[FIELD_X], 0x1p-9, 0.0);
  EXPECT_EQUAL(delta_is_used, false);
}
