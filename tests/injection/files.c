/* Faults while files are read and written. */
#include "injection/paths.h"

#include <unistd.h>

static void lattice_files(sxl_controller *controller) {
  (void)controller;
  static const char json[] =
      "{\"elements\": {\"b\": {\"__class__\": \"Bend\", \"length\": 1, \"k0\": 0.1, \"knl\": [0, "
      "1]},"
      "\"r\": {\"__class__\": \"Replica\", \"parent_name\": \"b\"}},"
      "\"lines\": {\"ring\": {\"element_names\": [\"b\", \"r\"], \"particle_ref\": {\"p0c\": "
      "1e9}}},"
      "\"_var_manager\": [[\"element_refs['b'].k0\", \"vars['a knob that has a long name']\"]]}";
  sxl_elements *line = NULL;
  ATTEMPT(sxl_elements_parse(json, "ring", &line));
  change(for_protons(KEEP(line)), "b k0=0.2");
  add(line, "MultiElementMonitor obs_names=a");
  add(line, "Monitor m; SpaceChargeBiGaussian s sigma_x=1 sigma_y=1 sigma_z=1");
  /* json-c grows the table of an object that has this many keys. */
  add(line,
      "Quadrupole length=1 k1=1 k1s=1 shift_x=1e-3 shift_y=1e-3 shift_s=1e-3 rot_s_rad=1e-3 "
      "rot_x_rad=1e-3 rot_y_rad=1e-3 delta_taper=1e-3 num_multipole_kicks=2 aperture_along=1");
  for (int packed = 0; packed < 2; ++packed) {
    const char *path = path_for(packed ? "packed.json.gz" : "plain.json");
    ATTEMPT_SAVE(path, sxl_elements_save(line, path));
    ATTEMPT(sxl_elements_load(path, NULL, &line));
    expect_line(KEEP(line));
  }
}

static void table_files(sxl_controller *controller) {
  (void)controller;
  sxl_particles *beam = busy_beam(3, NULL);
  sxl_table *places = NULL;
  const char *path = path_for("link.csv.gz");
  const char *target = write_file("target", "");
  EXPECT_EQUAL(symlink(target, path), 0);
  ATTEMPT_SAVE(target, sxl_particles_save(beam, path));
  ATTEMPT(sxl_particles_load(target, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &beam));
  expect_beam(beam);
  OK(sxl_elements_describe(line_of("Drift length=1; Marker"), &places));
  KEEP(places);
  path = path_for("places.tfs");
  ATTEMPT_SAVE(path, sxl_table_save_tfs(places, path, "PLACES"));
  expect_text(read_file(path));
  path = write_file("points.csv", "x,y\n1,2\n");
  ATTEMPT_TABLE(sxl_table_load_csv(path, "x,y,z", "z", &table));
  sxl_elements *line = line_of("Marker");
  path = write_file("kicks.txt", "1\n2\n2\nSTART\n0 1\n0 1 2\n1 3 4\nSTART\n0 1\n0 1 2\n1 3 4\n");
  ATTEMPT(sxl_elements_load_kick_map(line, path, "kicks"));
}

static void checkpoints(sxl_controller *controller) {
  sxl_elements *line = line_of("Monitor samples=2 id_count=2; Multipole knl=1e-3; Drift length=1");
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line, slots_of(PROTONS, 2), &job));
  OK(sxl_job_add_variant(KEEP(job), line, NULL));
  OK(sxl_job_inject(job, 0, source_of(PROTONS, "kv"), 0, 5, 0));
  OK(sxl_job_add_histogram_axis(job, 0, "x", 0, 1, 2));
  OK(sxl_job_track(job, 1));
  const char *path = path_for("job");
  ATTEMPT_SAVE(path, sxl_job_save(job, path, "note"));
  ATTEMPT_TABLE(sxl_job_load(controller, path, &job, &table));
  OK(sxl_job_finish(KEEP(job), 2));
  ATTEMPT_TABLE(sxl_job_get_record(job, 0, 0, &table));
  ATTEMPT_TABLE(sxl_job_get_histogram(job, 0, &table));
}

MEMORY_TEST(lattice_files)
MEMORY_TEST(table_files)
MEMORY_TEST(checkpoints)

DISK_TEST(lattice_files)
DISK_TEST(table_files)
DISK_TEST(checkpoints)

SLOW_DEVICE_FAULT_TEST(checkpoints)
