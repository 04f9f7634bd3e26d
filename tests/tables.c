/* Tables of particles and of other numbers, as we write them and as people do. */
#include "support/support.h"

#include <float.h>

static sxl_particles *load(const char *path) {
  sxl_particles *beam = NULL;
  OK(sxl_particles_load(path, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &beam));
  return KEEP(beam);
}

HOST_TEST(a_saved_set_reads_back_bit_for_bit) {
  sxl_particles *beam = track_for_reference(busy_ring(), busy_beam(50, NULL), 1);
  static const double awkward[] = {-0.0, 0x1p-1074, DBL_MAX, 0.1 + 0.2, NAN, -INFINITY};
  for (int i = 0; i < COUNT_OF(awkward); ++i) {
    set_real(beam, "zeta", i, awkward[i]);
    set_integer(beam, "state", i, isfinite(awkward[i]) ? SXL_STATE_ALIVE : SXL_STATE_UNPHYSICAL);
  }
  set_integer(beam, "particle_id", 0, INT64_MAX);
  set_integer(beam, "particle_id", 1, INT64_MIN);
  OK(sxl_particles_save(beam, path_for("beam.csv")));
  OK(sxl_particles_save(beam, path_for("beam.csv.gz")));
  EXPECT_SAME_BEAM(load(path_for("beam.csv")), beam);
  EXPECT_SAME_BEAM(load(path_for("beam.csv.gz")), beam);
  EXPECT_CONTAINS(read_file(path_for("beam.csv")),
                  "particle_id,x,px,y,py,zeta,delta,state,at_turn,at_element");
  ck_assert_mem_eq(read_file(path_for("beam.csv.gz")), "\x1f\x8b", 2);
}

HOST_TEST(a_table_may_be_saved_in_the_ways_of_people_and_their_tools) {
  static const char *const forms[] = {
      "x,delta,at_turn\n0.001,-0.5,0\n2,0.25,30\n",
      "x;delta;at_turn\n0.001;-0.5;0\n2;0.25;30\n",
      "x\tdelta\tat_turn\n0.001\t-0.5\t0\n2\t\t0.25 \t30\n",
      "     x  delta at_turn\n 0.001   -0.5       0 \n     2   0.25      30",
      "x;delta;at_turn\n0,001;-0,5;0\n2,000;,25;30\n",
      "x\tdelta\tat_turn\n1,0E-3\t-0,5\t0\n2\t0,25\t30,0\n",
      "x delta at_turn\n0,001 -0,5 0\n2 0,25 30\n",
      "\"x\",\"delta\",\"at_turn\"\n\"0,001\",\"-0,5\",0\n2,\"0,25\",\"30\"\n",
      "\xef\xbb\xbfx,delta,at_turn\r\n0.001,-0.5,0\r\n2,0.25,30\r\n",
      "x,delta,at_turn\r0.001,-0.5,0\r2,0.25,30\r",
      "X,Delta,AT_TURN\n0.001,-0.5,0\n2,0.25,30\n",
      "at_turn , delta, x\n0, -.5, 1e-3\n3.0e+01, 0.25, +2\n",
      "# x and delta\nx,delta,at_turn # m\n0.001,-0.5,0 # one\n#1,2,3\n% a\n! b\n// c\n2,0.25,30\n",
      "2 protons, x in m\n25.12.2026\nsep=;\n;;\nx;delta;at_turn\n0.001;-0.5;0\n2;0.25;30\n",
      "\n\nx,delta,at_turn\n\n0.001,-0.5,0\n,,\n \t\n\"\",\"\",\"\"\n2,0.25,30\n,,\n\n",
      ";;;;\n;x;;delta;at_turn;\n;0.001;;-0.5;0;\n;2;;0.25;30\n",
      "x delta at_turn\n1.0D-3 -5.0d-01 0\n0.2+001 0.25D0 3D1\n",
      "# Made by savetxt\n# x delta at_turn\n1.0e-03 -5.0e-01 0.0e+00\n2.0e+00 2.5e-01 3.0e+01\n",
      ("x;delta;at_turn\n1E\xe2\x88\x92"
       "3;\xe2\x88\x92,5;0\n2;0,25;30\n")};
  sxl_particles *expected = BEAM(PROTONS, {.x = 1e-3, .delta = -0.5}, {.x = 2, .delta = 0.25});
  set_integer(expected, "at_turn", 1, 30);
  for (int i = 0; i < COUNT_OF(forms); ++i) {
    context("%s", forms[i]);
    EXPECT_SAME_BEAM(load(write_file("beam.csv", forms[i])), expected);
  }
  EXPECT_EQUAL(particles_in(load(write_file("empty.csv", "x,px\n"))), 0);
  EXPECT_NEAR(real_of(load(write_file("plain.csv", "x,y\n1.234,0\n")), "x", 0), 1.234, 0);
}

HOST_TEST(a_bad_or_ambiguous_table_is_refused_with_its_file_line_and_cause) {
  static const char *const faults[][3] = {
      {"", "line 1: the table is empty", "header"},
      {"# Beam\n1,2\n", "line 2: the table starts with numbers", "header"},
      {"x,xp\n1,2\n", "line 1", "'xp'"},
      {"Beam\n\nx;yp\nmm;mm\n1;2\n", "line 3", "'yp'"},
      {"Beam\r\nx [mm];y\r\n1;2\r\n", "line 2", "'x [mm]'"},
      {"a b\n1 2\nx y\n3 4\n", "line 1", "'a'"},
      {"x|y\n1|2\n-3|4\n", "line 1", "'x|y'"},
      {"x,X\n1,2\n", "line 1", "twice"},
      {"x,y\n1,2\n3\n", "line 3", "fewer"},
      {"x,y\n1,\n", "line 2", "fewer"},
      {"x,y\n1;2\n", "line 2", "between commas"},
      {"x,y\n0,1,0,2\n", "line 2", "decimal comma"},
      {",x,y\n0,1,2\n", "line 2", "the index that pandas"},
      {"\tx\ty\n0\t1\t2\n", "line 2", "the index that pandas"},
      {"x\tweight\ty\n0\t1 500\t\n", "line 2", "another holds a space"},
      {"\"\",\"x\"\n\"1\",2\n", "line 2", "the index that pandas"},
      {"x,,y\n1,2,\n", "line 2", "does not name"},
      {"x,y\nmm,mm\n1,2\n", "line 2", "x is 'mm'"},
      {"x,y\n1,2\nTotal,2\n", "line 3", "x is 'Total'"},
      {"x,y\n,2\n", "line 2", "x is ''"},
      {"x,y\n1,2 mm\n", "line 2", "y is '2 mm'"},
      {"x,y\n1,1.5-3\n", "line 2", "y is '1.5-3'"},
      {"x,y\n1,2\n#N/A,2\n", "line 3", "x is '#N/A'"},
      {"x y\n#DIV/0! #DIV/0!\n", "line 2", "x is '#DIV/0!'"},
      {"x;y\n1.234,5;0\n", "line 2", "x is '1.234,5'"},
      {"x;weight\n0,5;1\n0;1.000\n", "line 3: '1.000' has a point", "'0,5' on line 2"},
      {"x\tweight\n0\t1\n0\t12,000\n", "line 3", "'12,000' is ambiguous"},
      {"x;at_turn\n0;1.000\n", "line 2", "'1.000' is ambiguous"},
      {"x,py\n\n1,nan\n", "line 3", "py is not finite"},
      {"x\n1e999\n", "line 2", "x is not finite"},
      {"state\n1.5\n", "line 2", "state is '1.5'"},
      {"particle_id\n1.23457E+18\n", "line 2", "64-bit integer"},
      {"p0c\n1\n\n-1\n", "line 4", "p0c is -1"}};
  sxl_particles *beam = NULL;
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    context("%s", faults[i][0]);
    EXPECT_ERROR(sxl_particles_load(write_file("bad.csv", faults[i][0]), 1, 1, 1, &beam),
                 SXL_ERROR_FORMAT, "bad.csv", faults[i][1], faults[i][2]);
  }
  EXPECT_ERROR(sxl_particles_load(path_for("none.csv"), 1, 1, 1, &beam), SXL_ERROR_FILE,
               "none.csv");
  ck_assert_ptr_null(beam);
}

static const double *column_of(const sxl_table *table, const char *name, int64_t rows) {
  const double *values = NULL;
  int64_t count = 0;
  OK(sxl_table_get_reals(table, name, &values, &count));
  EXPECT_EQUAL(count, rows);
  return values;
}

HOST_TEST(a_table_of_numbers_has_the_columns_that_are_asked_for) {
  const char *path = write_file("charges.csv", "Charge\nCHARGE;x\n-2;0,5\n# None\n3;1D-3\n");
  sxl_table *table = NULL;
  OK(sxl_table_load_csv(path, "x,y,z,charge", "z,y", &table));
  KEEP(table);
  EXPECT_NEAR(column_of(table, "x", 2)[0], 0.5, 0);
  EXPECT_NEAR(column_of(table, "x", 2)[1], 1e-3, 0);
  EXPECT_NEAR(column_of(table, "y", 2)[1], 0, 0);
  EXPECT_NEAR(column_of(table, "charge", 2)[0], -2, 0);
  OK(sxl_table_load_csv(write_file("empty.csv", "x\n"), "x", "", &table));
  (void)column_of(KEEP(table), "x", 0);
}

HOST_TEST(a_bad_table_of_numbers_is_refused) {
  static const char *const faults[][3] = {
      {"", "line 1: the table is empty", "the header must be x,y,z; z is optional"},
      {"x,z\n1,2\n", "line 1 is 'x,z'", "the header must be"},
      {"Title\nx,y,q\n1,2,3\n", "line 2 is 'x,y,q'", "the header must be"},
      {"x,y,X\n1,2,3\n", "line 1", "twice"},
      {",x,y\n0,1,2\n", "line 2", "the index that pandas"},
      {"x,y\n1,inf\n", "line 2", "y is not finite"}};
  sxl_table *table = NULL;
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    context("%s", faults[i][0]);
    EXPECT_ERROR(sxl_table_load_csv(write_file("bad.csv", faults[i][0]), "x,y,z", "z", &table),
                 SXL_ERROR_FORMAT, "bad.csv", faults[i][1], faults[i][2]);
  }
  static const char *const lists[][3] = {{"", "", "unlike ''"},
                                         {"x,", "", "unlike ''"},
                                         {"x,Y", "", "unlike 'Y'"},
                                         {"x,x", "", "twice"},
                                         {"x,y", "z", "'z' is optional"}};
  const char *path = write_file("good.csv", "x\n1\n");
  for (int i = 0; i < COUNT_OF(lists); ++i) {
    context("%s", lists[i][0]);
    EXPECT_ERROR(sxl_table_load_csv(path, lists[i][0], lists[i][1], &table), SXL_ERROR_ARGUMENT,
                 lists[i][2]);
  }
  ck_assert_ptr_null(table);
}
