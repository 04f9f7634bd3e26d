/* Xsuite's JSON. To be readable, the texts here have ` for ". */
#include "support/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char *json(const char *text) {
  char *quoted = text_of("%s", text);
  for (char *mark = strchr(quoted, '`'); mark != NULL; mark = strchr(mark, '`')) {
    *mark = '"';
  }
  return quoted;
}

static sxl_elements *parse(const char *text, const char *name) {
  sxl_elements *line = NULL;
  OK(sxl_elements_parse(json(text), name, &line));
  return KEEP(line);
}

/* A line of one element, called e. */
static char *line_around(const char *element) {
  return json(text_of("{`elements`: {`e`: {%s}}, `element_names`: [`e`]}", element));
}

static sxl_elements *load(const char *path, const char *name) {
  sxl_elements *line = NULL;
  OK(sxl_elements_load(path, name, &line));
  return KEEP(line);
}

static char *saved(const sxl_elements *line) {
  OK(sxl_elements_save(line, path_for("saved.json")));
  return read_file(path_for("saved.json"));
}

static void expect_reference(const sxl_elements *line, double p0c, double mass0, double q0) {
  double found[3] = {0};
  OK(sxl_elements_get_reference(line, &found[0], &found[1], &found[2]));
  ck_assert(found[0] == p0c && found[1] == mass0 && found[2] == q0);
}

HOST_TEST(saving_and_loading_changes_nothing) {
  sxl_elements *line = busy_ring();
  add(line, "SRotation angle=0.1; XYShift dx=-0.0 dy=1e-320; DriftExact length=1;"
            "LimitRect max_x=inf; LimitRectEllipse max_x=0.1 a=0.2;"
            "Monitor a\"b\\c/\xc3\xa9 samples=2 rolling=1; ParticlesMonitor stop_at_turn=2 "
            "part_id_end=3");
  const int64_t monitor = places_in(line) - 2;
  OK(sxl_elements_repeat(line, places_in(line), "start"));
  OK(sxl_elements_set_reference(line, 1e9, 5e5, -1));
  OK(sxl_elements_set_option(line, "exact_drifts", 1));
  sxl_particles *expected = busy_beam(20, NULL);
  sxl_job *original = job_on(reference_backend(), line, expected);
  OK(sxl_job_track(original, 3));

  static const char *const names[] = {"ring.json", "ring.json.gz"};
  for (int i = 0; i < COUNT_OF(names); ++i) {
    OK(sxl_elements_save(line, path_for(names[i])));
    sxl_elements *loaded = load(path_for(names[i]), NULL);
    sxl_particles *beam = busy_beam(20, NULL);
    sxl_job *job = job_on(reference_backend(), loaded, beam);
    OK(sxl_job_track(job, 3));
    EXPECT_SAME_BEAM(beam, expected);
    EXPECT_SAME_TABLE(record_of(job, 0, monitor), record_of(original, 0, monitor));
    EXPECT_SAME_TABLE(record_of(job, 0, monitor + 1), record_of(original, 0, monitor + 1));
    expect_reference(loaded, 1e9, 5e5, -1);
    ck_assert(strcmp(saved(loaded), read_file(path_for("ring.json"))) == 0);
  }
  ck_assert_mem_eq(read_file(path_for("ring.json.gz")), "\x1f\x8b", 2);
}

HOST_TEST(older_spellings_mean_what_the_current_ones_do) {
  static const char *const pairs[][2] = {
      {"`__class__`: `Cavity`, `voltage`: 1e6, `frequency`: 4e8, `lag`: 90",
       "Cavity voltage=1e6 frequency=4e8 phase=1.5707963267948966"},
      {"`__class__`: `RFMultipole`, `order`: 1, `knl`: [0, 0.1], `pn`: [0, 180]",
       "RFMultipole knl=0,0.1 phase_n=0,3.141592653589793"},
      {"`__class__`: `SRotation`, `cos_z`: 0.8660254037844387, `sin_z`: -0.5",
       "SRotation angle=-30"},
      {"`__class__`: `Multipole`, `order`: 1, `inv_factorial_order`: 1.0, `knl`: [0, 0.1], "
       "`hyl`: 0, `radiation_flag`: 0, `_sin_rot_s`: 1, `_cos_rot_s`: 0, `_shift_x`: [1e-3]",
       "Multipole knl=0,0.1 rot_s_rad=1.5707963267948966 shift_x=1e-3"},
      {"`__class__`: `Multipole`, `knl`: [0, 0.1], `_sin_rot_s`: -999, `_cos_rot_s`: -999",
       "Multipole knl=0,0.1"},
      {"`__class__`: `DipoleEdge`, `h`: 0.1, `e1`: 0.2, `r21`: 5, `r43`: 5, `model`: 0, `side`: 1",
       "DipoleEdge k=0.1 e1=0.2"},
      {"`__class__`: `Drift`, `length`: 2, `model`: null", "Drift length=2 model=expanded"}};
  for (int i = 0; i < COUNT_OF(pairs); ++i) {
    context("%s", pairs[i][1]);
    sxl_elements *old = parse(line_around(pairs[i][0]), NULL);
    sxl_particles *a = track_for_reference(old, beam_of(PROTONS, 1, &generic_point), 1);
    sxl_particles *b =
        track_for_reference(line_of("%s", pairs[i][1]), beam_of(PROTONS, 1, &generic_point), 1);
    EXPECT_POINT(point_of(a, 0), point_of(b, 0), 2e-18);
  }
  sxl_elements *ellipse = parse("{`elements`: [{`__class__`: `LimitEllipse`, `a_squ`: 0.25, "
                                "`b_squ`: 4, `a_b_squ`: 1}], `element_names`: [`e`]}",
                                NULL);
  ck_assert(number_of(ellipse, "e", "a") == 0.5 && number_of(ellipse, "e", "b") == 2);
  change(ellipse, "e a=3");
  ck_assert_ptr_null(strstr(saved(ellipse), "a_squ"));
  EXPECT_NEAR(number_of(load(path_for("saved.json"), NULL), "e", "b"), 2, 0);
}

HOST_TEST(a_wrapped_line_takes_its_reference_from_the_particle) {
  sxl_elements *line = parse(text_of("{`line`: %s, `particle`: {`p0c`: [2.5e10], `mass0`: 9e8, "
                                     "`q0`: 2, `x`: [0.001]}}",
                                     line_around("`__class__`: `Marker`")),
                             NULL);
  expect_reference(line, 2.5e10, 9e8, 2);
  OK(sxl_elements_set_reference(line, 3e10, 8e8, 1));
  EXPECT_CONTAINS(saved(line), "\"line\"", "\"particle\"");
  expect_reference(load(path_for("saved.json"), NULL), 3e10, 8e8, 1);
}

HOST_TEST(one_line_is_picked_from_an_environment) {
  const char *text = json("{`__class__`: `Environment`,"
                          "`elements`: {`d`: {`__class__`: `Drift`, `length`: 2},"
                          "             `w`: {`__class__`: `Wormhole`}},"
                          "`particles`: {`p`: {`p0c`: [1e9], `mass0`: 5e5, `q0`: -1}},"
                          "`lines`: {`b1`: {`element_names`: [`d`, `d`], `particle_ref`: `p`},"
                          "          `b2`: {`element_names`: [`w`]}}}");
  sxl_elements *line = NULL;
  EXPECT_ERROR(sxl_elements_parse(text, NULL, &line), SXL_ERROR_ARGUMENT, "b1, b2");
  EXPECT_ERROR(sxl_elements_parse(text, "b3", &line), SXL_ERROR_NOT_FOUND, "'b3'", "b1, b2");
  EXPECT_ERROR(sxl_elements_parse(text, "b2", &line), SXL_ERROR_UNSUPPORTED, "Wormhole");
  line = parse(text, "b1");
  expect_reference(line, 1e9, 5e5, -1);
  add(line, "Marker end");
  EXPECT_CONTAINS(saved(line), "\"b2\"", "Wormhole");
  EXPECT_EQUAL(places_in(load(path_for("saved.json"), "b1")), 3);
}

HOST_TEST(setting_an_attribute_drops_its_expressions_and_no_other) {
  sxl_elements *line = parse("{`elements`: {`q`: {`__class__`: `Multipole`, `knl`: [0, 1], `hxl`: "
                             "2, `extra`: {`by`: `me`}},"
                             "              `q2`: {`__class__`: `Multipole`, `knl`: [0, 1]}},"
                             "`element_names`: [`q`, `q2`], `metadata`: {`fill`: 4711},"
                             "`_var_manager`: [[`element_refs['q'].knl[1]`, `vars['main']`],"
                             "                 [`element_refs['q'].hxl`, `vars['bend']`],"
                             "                 [`element_refs['q2'].knl[1]`, `vars['trim']`],"
                             "                 [`vars['trim']`, `vars['knob']`]]}",
                             NULL);
  EXPECT_CONTAINS(saved(line), "['main']", "['bend']", "['q2'].knl[1]", "['knob']");
  change(line, "q knl=0,3");
  const char *text = saved(copy_of_line(line));
  EXPECT_CONTAINS(text, "['bend']", "['q2'].knl[1]", "['knob']", "4711", "\"me\"");
  ck_assert_ptr_null(strstr(text, "['main']"));
}

HOST_TEST(the_lines_settings_are_read) {
  sxl_elements *line = parse("{`elements`: {}, `element_names`: [], `config`: "
                             "{`XTRACK_GLOBAL_XY_LIMIT`: 0.5, `XTRACK_USE_EXACT_DRIFTS`: true}}",
                             NULL);
  double limit = 0.0;
  double exact = 0.0;
  OK(sxl_elements_get_option(line, "global_limit", &limit));
  OK(sxl_elements_get_option(line, "exact_drifts", &exact));
  ck_assert(limit == 0.5 && exact == 1);
  OK(sxl_elements_set_option(line, "global_limit", INFINITY));
  OK(sxl_elements_get_option(parse(saved(line), NULL), "global_limit", &limit));
  ck_assert(isinf(limit));
}

#define EXPECT_REFUSED(text, status, ...) \
  do { \
    sxl_elements *refused = NULL; \
    EXPECT_ERROR(sxl_elements_load(write_file("bad.json", json(text)), NULL, &refused), status, \
                 "bad.json", __VA_ARGS__); \
    ck_assert_ptr_null(refused); \
  } while (0)

HOST_TEST(a_bad_value_is_refused_with_its_file_element_and_attribute) {
  static const char *const faults[][2] = {
      {"`__class__`: `Multipole`, `knl`: [0, NaN]", "knl[1] is NaN"},
      {"`__class__`: `Multipole`, `ksl`: [0, `strong`]", "ksl"},
      {"`__class__`: `Cavity`, `voltage`: Infinity", "voltage"},
      {"`__class__`: `Drift`, `length`: `long`", "length"},
      {"`__class__`: `Drift`, `length`: 100000000000000000000000", "length"},
      {"`__class__`: `Cavity`, `voltage`: 1, `frequency`: 1, `harmonic`: 1", "harmonic"},
      {"`length`: 1", "__class__"}};
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    context("%s", faults[i][0]);
    EXPECT_REFUSED(line_around(faults[i][0]), SXL_ERROR_FORMAT, "'e'", faults[i][1]);
  }
  EXPECT_REFUSED("{`elements`: {}, `element_names`: [`e`]}", SXL_ERROR_FORMAT, "'e'",
                 "not defined");
}

HOST_TEST(a_misspelt_species_does_not_pass_for_a_proton) {
  static const char form[] =
      "{`elements`: {}, `element_names`: [], `particle_ref`: {`p0c`: 1, %s}}";
  EXPECT_REFUSED(text_of(form, "`Mass0`: 2"), SXL_ERROR_FORMAT,
                 "Mass0, which must be written mass0");
  EXPECT_REFUSED(text_of(form, "`charge`: -1"), SXL_ERROR_FORMAT, "reference", "written q0");
  expect_reference(parse(text_of(form, "`mass0`: 2, `mass`: 3, `q0`: -1"), NULL), 1, 2, -1);
}

HOST_TEST(a_misspelt_setting_does_not_pass_for_its_default) {
  static const char *const faults[][2] = {
      {"`Config`: {}", "Config, which must be written config"},
      {"`Particle_Ref`: {`p0c`: 1}", "written particle_ref"},
      {"`particle_ref`: {`P0C`: 1, `energy0`: 2e9}", "written p0c"},
      {"`config`: {`xtrack_global_xy_limit`: 0.1}", "written XTRACK_GLOBAL_XY_LIMIT"},
      {"`config`: {`exact_drifts`: true}", "written XTRACK_USE_EXACT_DRIFTS"},
      {"`config`: [{`XTRACK_USE_EXACT_DRIFTS`: true}]", "config must be an object"}};
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    context("%s", faults[i][0]);
    EXPECT_REFUSED(text_of("{`elements`: {}, `element_names`: [], %s}", faults[i][0]),
                   SXL_ERROR_FORMAT, faults[i][1]);
  }
}

HOST_TEST(all_that_is_not_supported_is_listed_at_once) {
  EXPECT_REFUSED("{`elements`: {`w`: {`__class__`: `Wormhole`}, `t`: {`__class__`: `Tardis`},"
                 "              `q`: {`__class__`: `Multipole`, `warp`: 9, `hyl`: 0.1}},"
                 "`element_names`: [`w`, `q`, `t`], `config`: {`XSUITE_MIRROR`: true}}",
                 SXL_ERROR_UNSUPPORTED, "Wormhole, in 'w'", "Tardis, in 't'", "warp, in 'q'",
                 "hyl, in 'q'", "XSUITE_MIRROR");
}

HOST_TEST(what_is_not_a_line_is_refused) {
  static const char *const texts[] = {"null",
                                      "[]",
                                      "3",
                                      "{}",
                                      "{`element_names`: []}",
                                      "{`elements`: {}, `element_names`: [1]}",
                                      "{`elements`: [], `element_names`: [`e`]}"};
  for (int i = 0; i < COUNT_OF(texts); ++i) {
    EXPECT_REFUSED(text_of("%s\n", texts[i]), SXL_ERROR_FORMAT, "element");
  }
  EXPECT_REFUSED(" \n", SXL_ERROR_FORMAT, "empty");
  EXPECT_REFUSED("{}\n{}", SXL_ERROR_FORMAT, "line 2");
  sxl_elements *line = NULL;
  EXPECT_ERROR(sxl_elements_load(path_for("none.json"), NULL, &line), SXL_ERROR_FILE, "none.json");
  EXPECT_ERROR(sxl_elements_load(path_for("."), NULL, &line), SXL_ERROR_FILE, "cannot read");
}

HOST_TEST(a_file_that_is_cut_anywhere_is_called_truncated) {
  static const char *const names[] = {"cut.json", "cut.json.gz"};
  for (int i = 0; i < COUNT_OF(names); ++i) {
    const char *path = path_for(names[i]);
    struct stat whole;
    OK(sxl_elements_save(line_of("Multipole q knl=0,1.5e-3"), path));
    ck_assert_int_eq(stat(path, &whole), 0);
    for (off_t bytes = whole.st_size - 2; bytes >= 2; --bytes) {
      sxl_elements *line = NULL;
      context("cut to %ld bytes", (long)bytes);
      ck_assert_int_eq(truncate(path, bytes), 0);
      EXPECT_ERROR(sxl_elements_load(path, NULL, &line), SXL_ERROR_FORMAT, names[i], "truncated");
    }
  }
}

HOST_TEST(a_truncated_file_names_the_element_and_the_attribute_where_it_ends) {
  EXPECT_REFUSED("{`elements`: {`d`: {`__class__`: `Drift`}, `mq.1`: {`hxl`: 0, `knl`: [0, 1.5",
                 SXL_ERROR_FORMAT, "truncated", "mq.1", "knl");
}

HOST_TEST(a_truncated_archive_names_the_place_where_its_text_ends) {
  const char *path = path_for("cut.json.gz");
  struct stat whole;
  sxl_elements *line = line_of("Drift");
  double table[2000];
  for (int i = 0; i < COUNT_OF(table); ++i) {
    table[i] = sqrt(i);
  }
  add(line, "UserElement long table=%s", list_of(table, COUNT_OF(table)));
  OK(sxl_elements_save(line, path));
  ck_assert(stat(path, &whole) == 0 && truncate(path, whole.st_size / 2) == 0);
  EXPECT_ERROR(sxl_elements_load(path, NULL, &line), SXL_ERROR_FORMAT, "truncated at line",
               "elements > long > table");
}

HOST_TEST(a_lattice_may_be_saved_in_the_ways_of_editors) {
  static const char *const forms[] = {
      "\xef\xbb\xbf{`elements`: {`a:b`: {`__class__`: `Drift`, `length`: 1.5}},\r\n"
      "`element_names`: [`a:b`]}\r\n\r\n",
      "{`element_names`: [`a:b`],\r`elements`: {`a:b`: {`length`: 15E-1, `__class__`: `Drift`}}}",
      "// A title: it's {here}.\n{`elements`: {`a:b`: {`__class__`: `Drift`, /* `length`: 2, */"
      "\t'length': 1.5,}}, `element_names`: [`a\\u003ab`,]} // The end.\n"};
  for (int i = 0; i < COUNT_OF(forms); ++i) {
    context("%s", forms[i]);
    sxl_elements *line = load(write_file("form.json", json(forms[i])), NULL);
    ck_assert(places_in(line) == 1 && number_of(line, "a:b", "length") == 1.5);
  }
}

HOST_TEST(bad_syntax_is_refused_with_its_line_and_its_place) {
  static const char *const faults[][3] = {
      {"`length`: 1,\r\n`length`: 2", "\"length\" stands for a second time at line 4",
       "e > length"},
      {"`length`: 1,\r`l\\u0065ngth`: 1", "second time at line 4, column 1", "elements > e"},
      {"`length`: 1,5", "line 3", "e > length"},
      {"`length`: 1.0D-3", "line 3, column 14", "e > length"},
      {"`extra`: `caf\xe9 noir`", "utf-8", "line 3"}};
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    context("%s", faults[i][0]);
    EXPECT_REFUSED(line_around(text_of("\n`__class__`: `Drift`,\n%s", faults[i][0])),
                   SXL_ERROR_FORMAT, faults[i][1], faults[i][2]);
  }
  EXPECT_REFUSED("{`elements`: {`e`: {`__class__`: `Drift`},\n`e`: {`__class__`: `Marker`}},"
                 "`element_names`: [`e`]}",
                 SXL_ERROR_FORMAT, "\"e\" stands for a second time at line 2");
  EXPECT_REFUSED("{`elements`: [{`__class__`: `Drift`}, {`__class__`: `Marker`}],"
                 "`element_names`: [`e`, `e`]}",
                 SXL_ERROR_FORMAT, "elements[1] differs", "'e'");
}

HOST_TEST(utf_16_is_refused_by_name) {
  const char *path = write_file("wide", "\xff\xfe{");
  ck_assert_int_eq(truncate(path, 4), 0);
  sxl_elements *line = NULL;
  sxl_particles *beam = NULL;
  EXPECT_ERROR(sxl_elements_load(path, NULL, &line), SXL_ERROR_FORMAT, "UTF-16", "line 1");
  EXPECT_ERROR(sxl_particles_load(path, 1, 1, 1, &beam), SXL_ERROR_FORMAT, "UTF-16", "line 1");
}

static void save_to_full_disk(void *path) {
  const struct rlimit limit = {1000, 1000};
  if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &limit) != 0) {
    FAIL("cannot limit the size of files");
  }
  EXPECT_ERROR(sxl_elements_save(busy_ring(), path), SXL_ERROR_FILE, path, "cannot write");
  EXPECT_ERROR(sxl_particles_save(busy_beam(100, NULL), path), SXL_ERROR_FILE, path,
               "cannot write");
}

HOST_TEST(a_failed_save_leaves_the_old_file) {
  const char *path = write_file("precious", "old");
  run_in_child(save_to_full_disk, (void *)path);
  ck_assert_str_eq(read_file(path), "old");
  EXPECT_ERROR(sxl_elements_save(line_of("Marker"), path_for("no/folder.json")), SXL_ERROR_FILE,
               "no/folder.json");
}

HOST_TEST(saving_never_replaces_an_element_of_another_line) {
  sxl_elements *line = NULL;
  OK(sxl_elements_parse("{\"elements\": {\"q\": {\"__class__\": \"Quadrupole\"}}, \"lines\": {"
                        "\"a\": {\"element_names\": []}, \"b\": {\"element_names\": [\"q\"]}}}",
                        "a", &line));
  add(KEEP(line), "Marker q");
  EXPECT_ERROR(sxl_elements_save(line, path_for("both.json")), SXL_ERROR_ARGUMENT, "'q'", "'b'");
}

HOST_TEST(half_of_an_older_spelling_is_refused) {
  const char *const halves[] = {"\"RBend\", \"length_straight\": 1, \"h\": 0.1",
                                "\"SRotation\", \"sin_z\": 0.1"};
  for (int i = 0; i < COUNT_OF(halves); ++i) {
    sxl_elements *line = NULL;
    const char *json = text_of(
        "{\"elements\": {\"e\": {\"__class__\": %s}}, \"element_names\": [\"e\"]}", halves[i]);
    EXPECT_ERROR(sxl_elements_parse(json, NULL, &line), SXL_ERROR_FORMAT, "'e'",
                 i == 0 ? "h is set" : "sin_z");
  }
}
