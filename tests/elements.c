/* The beam-element buffer, and what it tells about itself. */
#include "support/support.h"

static void expect_names(const sxl_elements *line, const char *expected) {
  const char *names = "";
  for (int64_t place = 0; place < places_in(line); ++place) {
    const char *name = NULL;
    const char *type = NULL;
    OK(sxl_elements_identify(line, place, &name, &type));
    names = text_of("%s%s%s", names, place > 0 ? " " : "", name);
  }
  ck_assert_str_eq(names, expected);
}

HOST_TEST(places_are_inserted_repeated_found_and_removed) {
  sxl_elements *line = line_of("Marker a; Drift b length=2");
  int64_t index = -1;
  OK(sxl_elements_insert(line, 1, "Multipole", "q"));
  OK(sxl_elements_repeat(line, 0, "b"));
  OK(sxl_elements_append(line, "Marker", "z", &index));
  EXPECT_EQUAL(index, 4);
  expect_names(line, "b a q b z");
  OK(sxl_elements_find(line, "b", 1, &index));
  EXPECT_EQUAL(index, 3);
  OK(sxl_elements_remove(line, 2, 4));
  OK(sxl_elements_remove(line, 3, 3));
  expect_names(line, "b a z");
  EXPECT_ERROR(sxl_elements_find(line, "q", 0, &index), SXL_ERROR_NOT_FOUND, "'q' has no place");
  EXPECT_ERROR(sxl_elements_find(line, "r", 0, &index), SXL_ERROR_NOT_FOUND, "no element 'r'");
  OK(sxl_elements_repeat(line, 3, "q"));
  expect_names(line, "b a z q");
}

HOST_TEST(a_name_can_be_defined_again_once_it_has_no_place) {
  sxl_elements *line = line_of("Drift d length=2");
  const char *type = NULL;
  EXPECT_ERROR(sxl_elements_define(line, "Multipole", "d"), SXL_ERROR_ARGUMENT, "'d' is in use");
  OK(sxl_elements_remove(line, 0, 1));
  OK(sxl_elements_define(line, "Multipole", "d"));
  OK(sxl_elements_get_type(line, "d", &type));
  ck_assert_str_eq(type, "Multipole");
  EXPECT_NEAR(number_of(line, "d", "length"), 0, 0);
  EXPECT_EQUAL(places_in(line), 0);
}

HOST_TEST(made_up_names_avoid_those_in_use_and_many_names_are_found) {
  sxl_elements *line = line_of("Marker Drift_1; Drift");
  expect_names(line, "Drift_1 Drift_2");
  for (int i = 0; i < 1000; ++i) {
    add(line, "Marker \xce\xbc.%d", i);
  }
  for (int i = 0; i < 1000; ++i) {
    int64_t index = 0;
    OK(sxl_elements_find(line, text_of("\xce\xbc.%d", i), 0, &index));
    EXPECT_EQUAL(index, i + 2);
  }
}

HOST_TEST(a_refused_edit_leaves_the_line_as_it_was) {
  sxl_elements *line = line_of("Multipole q knl=1,2 hxl=3; Drift d; Monitor m; LimitEllipse e");
  const char *text = NULL;
  EXPECT_ERROR(sxl_elements_insert(line, 5, "Marker", "n"), SXL_ERROR_ARGUMENT, "index 5");
  EXPECT_ERROR(sxl_elements_get_type(line, "n", &text), SXL_ERROR_NOT_FOUND, "'n'");
  EXPECT_ERROR(sxl_elements_insert(line, 0, "Wormhole", "w"), SXL_ERROR_NOT_FOUND, "'Wormhole'",
               "Multipole");
  EXPECT_ERROR(sxl_elements_append(line, "Marker", "q", NULL), SXL_ERROR_ARGUMENT, "'q'");
  EXPECT_ERROR(sxl_elements_repeat(line, -1, "q"), SXL_ERROR_ARGUMENT, "index -1");
  EXPECT_ERROR(sxl_elements_remove(line, 2, 5), SXL_ERROR_ARGUMENT, "[2, 5)");
  EXPECT_ERROR(sxl_elements_identify(line, 4, &text, &text), SXL_ERROR_ARGUMENT, "index 4");
  expect_names(line, "q d m e");

  EXPECT_ERROR(sxl_elements_set_number(line, "q", "hxl", NAN), SXL_ERROR_ARGUMENT, "'q'", "hxl",
               "NaN");
  EXPECT_ERROR(sxl_elements_set_number(line, "q", "hxl", INFINITY), SXL_ERROR_ARGUMENT, "finite");
  EXPECT_ERROR(sxl_elements_set_number(line, "q", "knl", 1), SXL_ERROR_ARGUMENT, "knl is an array");
  EXPECT_ERROR(sxl_elements_set_number(line, "q", "k9", 1), SXL_ERROR_NOT_FOUND, "'k9'", "knl");
  EXPECT_ERROR(sxl_elements_set_number(line, "m", "stride", 1.5), SXL_ERROR_ARGUMENT, "whole");
  EXPECT_ERROR(sxl_elements_set_number(line, "e", "a", 0), SXL_ERROR_ARGUMENT, "positive");
  EXPECT_ERROR(sxl_elements_set_text(line, "d", "model", "magic"), SXL_ERROR_ARGUMENT, "'magic'",
               "exact");
  EXPECT_ERROR(sxl_elements_set_array(line, "q", "knl", 2, (double[]){0, NAN}), SXL_ERROR_ARGUMENT,
               "'q'", "knl[1]");
  double knl[2] = {0, -1};
  int64_t count = 0;
  OK(sxl_elements_get_array(line, "q", "knl", 1, knl, &count));
  ck_assert(count == 2 && knl[0] == 1 && knl[1] == -1);
  EXPECT_NEAR(number_of(line, "q", "hxl"), 3, 0);
}

HOST_TEST(attributes_that_do_not_fit_together_are_refused_by_name) {
  static const char *const faults[][2] = {
      {"Cavity bad voltage=1 frequency=1 harmonic=1", "frequency and harmonic"},
      {"Cavity bad voltage=1 harmonic=1", "no length"},
      {"LimitRacetrack bad min_x=0 max_x=1 a=0.6", "a is 0.6"},
      {"LimitPolygon bad x_vertices=0,1,1 y_vertices=0,0", "x_vertices has 3"},
      {"LimitPolygon bad", "at least 3"},
      {"Monitor bad first_id=3", "id_count"},
      {"ParticlesMonitor bad start_at_turn=3 stop_at_turn=2", "stop_at_turn"},
      {"ParticlesMonitor bad stop_at_turn=4 n_repetitions=2 repetition_period=3",
       "repetition_period"}};
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    sxl_job *job = NULL;
    EXPECT_ERROR(
        sxl_job_create(reference_backend()->controller, line_of("%s", faults[i][0]), NULL, &job),
        SXL_ERROR_ARGUMENT, "'bad'", faults[i][1]);
    ck_assert_ptr_null(job);
  }
}

HOST_TEST(a_copy_is_independent) {
  sxl_elements *line = line_of("Drift d length=2 model=exact");
  OK(sxl_elements_repeat(line, 0, "d"));
  OK(sxl_elements_set_option(line, "global_limit", 3));
  sxl_elements *copy = copy_of_line(line);
  change(line, "d length=5 model=expanded");
  OK(sxl_elements_remove(line, 0, 1));
  const char *model = NULL;
  double limit = 0.0;
  OK(sxl_elements_get_text(copy, "d", "model", &model));
  OK(sxl_elements_get_option(copy, "global_limit", &limit));
  ck_assert_str_eq(model, "exact");
  EXPECT_NEAR(limit, 3, 0);
  EXPECT_NEAR(number_of(copy, "d", "length"), 2, 0);
  expect_names(copy, "d d");
}

HOST_TEST(a_line_has_a_reference_only_once_it_is_given_one) {
  sxl_elements *line = line_of("Marker");
  double p0c = 0.0;
  double mass0 = 0.0;
  double q0 = 0.0;
  EXPECT_ERROR(sxl_elements_get_reference(line, &p0c, &mass0, &q0), SXL_ERROR_NOT_FOUND,
               "reference");
  OK(sxl_elements_set_reference(line, 1e9, 5e5, -1));
  EXPECT_ERROR(sxl_elements_set_reference(line, 0, 1, 1), SXL_ERROR_ARGUMENT, "p0c");
  OK(sxl_elements_get_reference(line, &p0c, &mass0, &q0));
  ck_assert(p0c == 1e9 && mass0 == 5e5 && q0 == -1);
}

HOST_TEST(a_line_describes_its_places) {
  sxl_table *places = NULL;
  OK(sxl_elements_describe(line_of("Drift a length=2; Multipole q length=9; Drift b length=0.5"),
                           &places));
  KEEP(places);
  ck_assert_str_eq(text_in(places, "name", 2), "b");
  ck_assert_str_eq(text_in(places, "type", 1), "Multipole");
  ck_assert_mem_eq(reals_in(places, "s"), ((double[]){0, 2, 2}), 3 * sizeof(double));
  ck_assert_mem_eq(reals_in(places, "length"), ((double[]){2, 0, 0.5}), 3 * sizeof(double));
}

static sxl_table *summary_of(const sxl_elements *line) {
  sxl_table *summary = NULL;
  OK(sxl_elements_summarize(line, &summary));
  return KEEP(summary);
}

/* On so short a line, the global limit would be tested behind each drift. */
static sxl_table *summary_of_unlimited(const char *elements) {
  sxl_elements *line = line_of("%s", elements);
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  return summary_of(line);
}

HOST_TEST(the_compiler_drops_merges_and_fuses) {
  const sxl_table *plain = summary_of_unlimited("Drift length=3; Multipole knl=0,1");
  EXPECT_NEAR(*reals_in(plain, "length"), 3, 0);
  EXPECT_EQUAL(*integers_in(plain, "segments"), 1);
  EXPECT_SAME_TABLE(
      summary_of_unlimited("Marker; Multipole knl=0,0; Cavity; Drift length=1; XYShift;"
                           "SRotation; Drift length=2; Multipole knl=0,1,0,0 ksl=0,0,0"),
      plain);
  EXPECT_EQUAL(*integers_in(summary_of(line_of("Marker")), "ops"), 0);
}

static void expect_attribute_as_described(sxl_elements *line, const sxl_table *table, int64_t row) {
  const char *name = text_in(table, "name", row);
  const char *kind = text_in(table, "kind", row);
  ck_assert_str_ne(text_in(table, "summary", row), "");
  EXPECT_EQUAL(row_of(table, "name", name), row);
  if (strcmp(kind, "array") == 0) {
    int64_t count = -1;
    OK(sxl_elements_get_array(line, "e", name, 0, NULL, &count));
    EXPECT_EQUAL(count, 0);
  } else if (strcmp(kind, "choice") == 0) {
    char *choices = text_of("%s", text_in(table, "choices", row));
    for (bool is_default = true; choices != NULL; is_default = false) {
      const char *choice = strsep(&choices, ",");
      const char *text = NULL;
      OK(is_default ? SXL_OK : sxl_elements_set_text(line, "e", name, choice));
      OK(sxl_elements_get_text(line, "e", name, &text));
      ck_assert_str_eq(text, choice);
    }
  } else if (strcmp(kind, "text") == 0) {
    const char *text = NULL;
    OK(sxl_elements_set_text(line, "e", name, "words"));
    OK(sxl_elements_get_text(line, "e", name, &text));
    ck_assert_str_eq(text, "words");
  } else if (*text_in(table, "alias_of", row) != '\0') {
    ck_assert(number_of(line, "e", name) == 0.0); /* What it stands for decides what it may be. */
  } else if (strcmp(kind, "name") != 0) {
    ck_assert(number_of(line, "e", name) == reals_in(table, "default")[row]);
    for (int sign = -1; sign <= 1; sign += 2) {
      const double limit = reals_in(table, sign < 0 ? "minimum" : "maximum")[row];
      OK(sxl_elements_set_number(line, "e", name, limit));
      if (isfinite(limit)) {
        EXPECT_ERROR(sxl_elements_set_number(line, "e", name, limit + sign * (1 + fabs(limit))),
                     SXL_ERROR_ARGUMENT, "'e'", name);
      }
      ck_assert(number_of(line, "e", name) == limit);
    }
  }
}

HOST_TEST(every_attribute_behaves_as_its_description_says) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  ck_assert_int_ge(row_of(KEEP(types), "name", "LimitPolygon"), 0);
  for (int64_t i = 0; i < extent_of(types, "name", 0); ++i) {
    const char *type = text_in(types, "name", i);
    sxl_table *attributes = NULL;
    OK(sxl_types_describe(type, &attributes));
    KEEP(attributes);
    for (int64_t row = 0; row < extent_of(attributes, "name", 0); ++row) {
      context("%s.%s", type, text_in(attributes, "name", row));
      expect_attribute_as_described(line_of("%s e", type), attributes, row);
    }
  }
}
