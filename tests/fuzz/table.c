/* Tables of particles. */
#include "fuzz/fuzz.h"

static int32_t load(const char *path, sxl_particles **beam) {
  return sxl_particles_load(path, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, beam);
}

static bool read_table(struct bytes input) {
  sxl_particles *beam = NULL;
  sxl_particles *again = NULL;
  if (!succeeded(load(file_of(input), &beam))) {
    return false;
  }
  OK(sxl_particles_save(KEEP(beam), path_for("first")));
  OK(load(path_for("first"), &again));
  OK(sxl_particles_save(KEEP(again), path_for("second")));
  if (strcmp(read_file(path_for("first")), read_file(path_for("second"))) != 0) {
    FAIL("loading and saving changed the table");
  }
  /* Ids and turns select rows and columns of the records, and the drive's turn values. */
  sxl_elements *line = line_of("Monitor samples=2 rolling=1 id_count=4; Multipole q knl=0,0.1;"
                               "Drive targets=q attribute=knl[1] values=0,1e-3 period=2;"
                               "Drift length=1; LimitRect max_x=0.1; Monitor samples=2 moments=1");
  use_job(job_for(line, beam), 1);
  sxl_particles *slots = NULL;
  if (succeeded(sxl_particles_create_slots(again, particles_in(again) + 1, &slots))) {
    use_job(job_for(line, KEEP(slots)), 1);
  }
  return true;
}

static void make_tables(seed_sink sink) {
  static const char *const by_hand[] = {
      "x,px\n1e-3,0\n", "# A comment\r\n\r\n\"y\" , state,at_turn\r\n0.5,1,3.0e0\r\nnan,-1,2\r\n",
      ",particle_id,chi,x,pzeta,state,parent_particle_id,reference_turns\n0,0,1,,1e-3,0,2,\n"
      "1,1,1,0.5,0,1,1,\n2,2,1,0,0,-999999999,2,\n",
      "{\"particle\": {\"x\": [0, 1e-3], \"chi\": [1, 0.5], \"charge_ratio\": 1, \"ptau\": [1e-3],"
      " \"gamma0\": 2, \"state\": [1, -999999999], \"start_tracking_at_element\": 1}}"};
  for (int count = 0; count < 4; ++count) {
    const char *path = path_for(count == 1 ? "seed.gz" : "seed");
    OK(sxl_particles_save(busy_beam(count, NULL), path));
    sink(bytes_in(path));
  }
  for (int i = 0; i < COUNT_OF(by_hand); ++i) {
    sink(bytes_of(by_hand[i]));
  }
}

void list_fields(word_sink sink) {
  static const char *const words[] = {"\xef\xbb\xbf",
                                      "\r\n",
                                      ";",
                                      "\t",
                                      "1,5",
                                      "1.0D-3",
                                      "-inf",
                                      "nan",
                                      "0x1p-1074",
                                      "1e308",
                                      "1e15",
                                      "-63",
                                      "-999999999",
                                      "2147483648",
                                      "9223372036854775807",
                                      "-9223372036854775808"};
  sxl_table *fields = NULL;
  OK(sxl_fields_list(&fields));
  list_column(KEEP(fields), "name", sink);
  for (int i = 0; i < COUNT_OF(words); ++i) {
    sink(words[i]);
  }
}

const struct reader table_reader = {"table", read_table, make_tables, list_fields, NULL};
