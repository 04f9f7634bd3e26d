/* Checkpoints of jobs. */
#include "fuzz/fuzz.h"

static sxl_job *saved_and_loaded(sxl_job *job, const char *path) {
  sxl_job *loaded = NULL;
  OK(sxl_job_save(job, path, "note"));
  OK(sxl_job_load(reference_backend()->controller, path, &loaded, NULL));
  return KEEP(loaded);
}

static bool read_job(struct bytes input) {
  sxl_job *job = NULL;
  sxl_table *contents = NULL;
  if (!succeeded(sxl_job_load(reference_backend()->controller, checksummed_file_of(input), &job,
                              &contents))) {
    return false;
  }
  KEEP(contents);
  OK(sxl_job_save(saved_and_loaded(KEEP(job), path_for("first")), path_for("second"), "note"));
  const struct bytes first = bytes_in(path_for("first"));
  const struct bytes second = bytes_in(path_for("second"));
  if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0) {
    FAIL("loading and saving changed the checkpoint");
  }
  bool quick = true;
  for (int64_t variant = 0; variant < *integers_in(contents, "variants"); ++variant) {
    sxl_elements *line = NULL;
    OK(sxl_job_get_elements(job, variant, &line));
    succeeded(sxl_elements_save(KEEP(line), path_for("line")));
    give_functions(line);
    quick &= is_quick(line);
  }
  if (quick) {
    use_job(job, *integers_in(contents, "sets"));
  }
  return true;
}

static void save_after(sxl_job *job, int64_t turns, seed_sink sink) {
  OK(sxl_job_track(job, turns));
  OK(sxl_job_save(job, path_for("seed"), NULL));
  sink(bytes_in(path_for("seed")));
}

static void make_cascade(seed_sink sink, const char *shape, const char *extra) {
  static const struct species pions = {"pions", 2e8, 139570390.0, 1, 1, 1};
  sxl_elements *line = line_of("Drift length=1; Decay length=9; %s; LimitEllipse a=1 b=1", extra);
  sxl_job *job = job_for(line, slots_of(&pions, *extra != '\0' ? 16 : 2));
  OK(sxl_job_inject(job, 0, source_of(&pions, "gaussian nemitt_x=1e-6"), 0, 4, 0));
  OK(sxl_job_inject(job, 0, source_of(&pions, "%s nemitt_x=1e-6 nemitt_y=1e-6", shape), 4, 7, 2));
  OK(sxl_job_add_histogram_axis(job, 0, "at_turn", 0, 4, 2));
  OK(sxl_job_add_histogram_axis(job, 0, "x", -0.1, 0.1, 3));
  save_after(job, 1, sink);
}

static void make_jobs(seed_sink sink) {
  static const char *const types[] = {"Monitor",
                                      "ParticlesMonitor",
                                      "Drive",
                                      "ElectronCloud",
                                      "SpaceChargeDirect",
                                      "LineDensity",
                                      "UserElement",
                                      "ThinSliceBend",
                                      "Callback",
                                      "BeamStatsMonitor",
                                      "BeamProfileMonitor",
                                      "LastTurnsMonitor",
                                      "MultiElementMonitor"};
  for (int i = 0; i < COUNT_OF(types); ++i) {
    struct draft draft = begin_draft((uint64_t)i);
    add_random_element(&draft, types[i]);
    give_functions(draft.line);
    save_after(job_for(draft.line, random_beam(draft.species, 3)), 1, sink);
  }
  sxl_elements *line =
      line_of("Monitor samples=2 rolling=1; Monitor samples=2 moments=1 rolling=1");
  sxl_job *job = job_for(line, random_beam(PROTONS, 2));
  OK(sxl_job_add_particles(job, random_beam(PROTONS, 1), NULL));
  OK(sxl_job_trace(job, 0, 2, 1));
  save_after(job, 2, sink);

  OK(sxl_elements_load(file_of(foreign_lattice(ENERGY_PROGRAM)), NULL, &line));
  job = job_for(KEEP(line), random_beam(PROTONS, 2));
  OK(sxl_job_add_variant(job, copy_of_line(line), NULL));
  save_after(job, 1, sink);

  make_cascade(sink, "cartesian x_max=2 x_count=3", "");
  make_cascade(sink, "halo x_min=1 x_max=2", "Monitor samples=2 moments=1");
  make_cascade(sink, "pencil x_min=1 x_max=2",
               "Monitor samples=2 id_count=3; Foil areal_density=1e-4");
}

const struct reader job_reader = {"job", read_job, make_jobs, list_catalogue, mutate_sections};
