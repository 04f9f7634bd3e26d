/* Knobs and their expressions. */
#include "support/support.h"

#include <stdio.h>
#include <string.h>

static double knob(const sxl_elements *line, const char *name) {
  double value = 0.0;
  OK(sxl_elements_get_knob(line, name, &value));
  return value;
}

static const char *expression_of(const sxl_elements *line, const char *name) {
  sxl_table *table = NULL;
  OK(sxl_elements_describe_knobs(line, name, &table));
  return text_in(KEEP(table), "expression", 0);
}

static sxl_elements *cell(void) {
  sxl_elements *line = line_of("Multipole qf; Drift length=2; Quadrupole qd length=0.5;"
                               "Bend b length=1 angle=0.01");
  OK(sxl_elements_set_reference(line, 1e9, 938272088.16, 1));
  OK(sxl_elements_define_knob(line, "k0", "0.125"));
  OK(sxl_elements_define_knob(line, "dqx.b1", "0"));
  OK(sxl_elements_define_knob(line, "k", "k0 + 2 * dqx.b1"));
  OK(sxl_elements_set_expression(line, "qf.knl[1]", "k * qd.length"));
  OK(sxl_elements_set_expression(line, "qd.k1", "-k"));
  return line;
}

HOST_TEST(a_knob_reaches_what_follows_from_it_and_leaves_copies_alone) {
  sxl_elements *line = cell();
  sxl_elements *copy = copy_of_line(line);
  OK(sxl_elements_set_knob(line, "dqx.b1", 0.0625));
  ck_assert(knob(line, "qf.knl[1]") == 0.125 && number_of(line, "qd", "k1") == -0.25);
  change(line, "qd length=2 k1=1");
  OK(sxl_elements_set_knob(line, "k0", 0.375));
  ck_assert(knob(line, "qf.knl[1]") == 1.0 && number_of(line, "qd", "k1") == 1.0);
  ck_assert_str_eq(expression_of(line, "qd.k1"), "");
  ck_assert_str_eq(expression_of(copy, "qd.k1"), "-k");
  ck_assert(knob(copy, "k") == 0.125 && knob(copy, "qf.knl[1]") == 0.0625);
}

HOST_TEST(a_refused_change_names_the_knob_and_changes_nothing) {
  static const char *const cases[][3] = {{"k0", "2 +", "ends where"},
                                         {"k0", "(1", "\")\""},
                                         {"k0", "1 2", "character 3"},
                                         {"k0", "dqx.b2", "did you mean 'dqx.b1'"},
                                         {"k0", "sine(1)", "no function"},
                                         {"k0", "atan2(1)", "second argument"},
                                         {"k0", "qf.knl[1]", "circular"},
                                         {"k0", "k0", "circular"},
                                         {"k0", "1 / dqx.b1", "1 / 0"},
                                         {"k0", "-1", "sqrt(-1)"},
                                         {"k0", "1e5", "angle"},
                                         {"k0", "0 < k < 1", "each comparison"},
                                         {"new", "log(0)", "no finite value"},
                                         {"k0", "qd.k9", "k9"}};
  sxl_elements *line = cell();
  OK(sxl_elements_set_expression(line, "b.angle", "sqrt(k)"));
  OK(sxl_elements_save(line, path_for("before.json")));
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    EXPECT_ERROR(sxl_elements_define_knob(line, cases[i][0], cases[i][1]) != SXL_OK, true,
                 text_of("knob '%s'", cases[i][0]), cases[i][2]);
    OK(sxl_elements_save(line, path_for("after.json")));
    ck_assert(strcmp(read_file(path_for("after.json")), read_file(path_for("before.json"))) == 0);
  }
  EXPECT_ERROR(sxl_elements_set_knob(line, "K0", 1), SXL_ERROR_NOT_FOUND, "did you mean 'k0'");
  EXPECT_ERROR(sxl_elements_remove_knob(line, "k0"), SXL_ERROR_ARGUMENT, "drives k");
  OK(sxl_elements_set_expression(line, "k0", "1 / qd.length"));
  EXPECT_ERROR(sxl_elements_set_number(line, "qd", "length", 0), SXL_ERROR_ARGUMENT, "knob 'k0'");
  ck_assert(number_of(line, "qd", "length") == 0.5);
}

HOST_TEST(expressions_have_limits_and_chains_of_them_have_none) {
  enum { LINKS = 30000 };
  sxl_elements *line = cell();
  char *text = scratch(65538, 1);
  memset(text, '(', 101);
  EXPECT_ERROR(sxl_elements_set_expression(line, "k", text), SXL_ERROR_ARGUMENT, "nest 100");
  for (int i = 0; i < 65535; ++i) {
    text[i] = i % 2 == 0 ? 'k' : '+';
  }
  OK(sxl_elements_define_knob(line, "link0", text));
  ck_assert(knob(line, "link0") == 4096 && strlen(expression_of(line, "link0")) > 65535);
  memcpy(text + 65535, "+k", 3);
  EXPECT_ERROR(sxl_elements_set_expression(line, "link0", text), SXL_ERROR_ARGUMENT, "65536");
  char name[32];
  for (int i = 1; i <= LINKS; ++i) {
    (void)snprintf(name, sizeof name, "link%d", i);
    (void)snprintf(text, 32, "link%d + 1", i - 1);
    ck_assert(sxl_elements_define_knob(line, name, text) == SXL_OK);
  }
  OK(sxl_elements_set_knob(line, "k", 0));
  ck_assert(knob(line, name) == LINKS);
  EXPECT_ERROR(sxl_elements_set_expression(line, "k", name), SXL_ERROR_ARGUMENT, "circular");
}

DEVICE_TEST(a_job_follows_its_knobs_with_the_bits_of_a_fresh_one) {
  static const char *const changes[][2] = {{"dqx.b1", "0.01"},
                                           {"dqx.b1", "0.01 * cos(1e7 * t_turn_s)"},
                                           {"k0", "0.1"},
                                           {"qd.length", "0.4"},
                                           {"dqx.b1", "0.02"}};
  sxl_elements *line = cell();
  /* A fifth particle would have a reference of its own, which the time cannot follow. */
  sxl_particles *beam = busy_beam(4, NULL);
  sxl_job *job = job_for(line, beam);
  for (int i = 0; i < COUNT_OF(changes); ++i) {
    OK(sxl_job_track(job, 1));
    OK(sxl_elements_set_expression(line, changes[i][0], changes[i][1]));
    sxl_particles *expected = track_for_reference(copy_of_line(line), copy_of_beam(beam), 2);
    OK(sxl_job_track(job, 2));
    EXPECT_SAME_BEAM(beam, expected);
  }
}

HOST_TEST(a_family_is_set_and_read_as_one) {
  sxl_elements *line = line_of("Quadrupole qf k1=1; Quadrupole qf:2 k1=2; Quadrupole QD:1 k1=3;"
                               "Quadrupole QD:2 k1=4; Marker QD:3");
  double value = 0.0;
  OK(sxl_elements_define_knob(line, "trim", "0"));
  OK(sxl_elements_set_expression(line, "qf.k1", "+= trim"));
  OK(sxl_elements_set_expression(line, "q.*.k1", "*= 2"));
  OK(sxl_elements_set_knob(line, "trim", 0.5));
  ck_assert(knob(line, "qf.k1") == 3.0 && knob(line, "qf:2.k1") == 5.0);
  EXPECT_ERROR(sxl_elements_get_knob(line, "QD.k1", &value), SXL_ERROR_NOT_FOUND, "no one value");
  OK(sxl_elements_set_knob(line, "qd.K1", 7.0));
  OK(sxl_elements_set_knob(line, "qf->k1", 9.0));
  ck_assert(knob(line, "QD.k1") == 7.0 && knob(line, "qf:2.k1") == 5.0);
  OK(sxl_elements_set_expression(line, "qf:2.k1", "qf.k1"));
  EXPECT_ERROR(sxl_elements_set_expression(line, "qf.k1", "+= 1"), SXL_ERROR_ARGUMENT, "twice");
  EXPECT_ERROR(sxl_elements_set_knob(line, "QD.k9", 1.0), SXL_ERROR_NOT_FOUND, "'k9'");
  ck_assert(knob(line, "qf:2.k1") == 9.0);
}
