#include "fuzz/fuzz.h"

static sxl_particles *beam_for(const sxl_elements *line) {
  struct species species = *PROTONS;
  succeeded(sxl_elements_get_reference(line, &species.p0c, &species.mass0, &species.q0));
  return random_beam(&species, 3);
}

/* Some lines need slots, and some refuse them. */
static sxl_particles *tracked(sxl_elements *line) {
  sxl_controller *controller = reference_backend()->controller;
  sxl_particles *beam = beam_for(line);
  sxl_particles *slots = NULL;
  sxl_job *job = NULL;
  give_functions(line);
  OK(sxl_particles_create_slots(beam, 4, &slots));
  if (succeeded(sxl_job_create(controller, line, KEEP(slots), &job))) {
    use_job(KEEP(job), 1);
  }
  if (succeeded(sxl_job_create(controller, line, beam, &job))) {
    use_job(KEEP(job), 1);
  }
  return beam;
}

static bool read_lattice(struct bytes input) {
  sxl_elements *line = NULL;
  if (!succeeded(sxl_elements_load(file_of(input), NULL, &line))) {
    return false;
  }
  sxl_table *places[2] = {NULL, NULL};
  sxl_elements *again = NULL;
  OK(sxl_elements_describe(KEEP(line), &places[0]));
  KEEP(places[0]);
  OK(sxl_elements_save(line, path_for("saved")));
  OK(sxl_elements_load(path_for("saved"), NULL, &again));
  OK(sxl_elements_describe(KEEP(again), &places[1]));
  EXPECT_SAME_TABLE(KEEP(places[1]), places[0]);
  if (is_quick(line)) {
    EXPECT_SAME_BEAM(tracked(again), tracked(line));
  }
  return true;
}

/* These seeds use other quotes, to be legible. */
static const char *const foreign_seeds[] = {
    "{'line': {'element_names': ['a', 'b', 'c', 'd'], 'elements': ["
    "{'__class__': 'SRotation', 'sin_z': 0.6, 'cos_z': 0.8},"
    "{'__class__': 'LimitEllipse', 'a_squ': 0.25, 'b_squ': 1, 'a_b_squ': 0.25},"
    "{'__class__': 'Bend', '_h': 0.01, '_length': 1, 'k0': 'from_h', '_model': 2, 'order': 5},"
    "{'__class__': 'Multipole', 'knl': [[0], [0.1]], '_sin_rot_s': -999, 'hyl': 0}]},"
    "'particle': {'energy0': [2e9], 'mass0': 1e9, 'q0': -1}}",
    "{'lines': {'ring': {'element_names': ['d', 'q'], 'particle_ref': 'p', 'mode': 'normal'}},"
    "'particles': {'p': {'p0c': [1e9]}}, '_var_manager': [['element_refs[`q`].k1', 'vars[`k`]']],"
    "'elements': {'d': {'__class__': 'Drift', 'length': 1, 'extra': {'note': null}},"
    "'q': {'__class__': 'Quadrupole', 'length': 1, 'k1': 0.1}, 'unused': {'__class__': 'Odd'}}}",
    "{'element_names': ['d', 'c'], 'particle_ref': {'p0c': 1e9},"
    "'_extra_config': {'enable_time_dependent_vars': true, 'reset_s_at_end_turn': true},"
    "'_var_manager': [['element_refs[`energy_program`].t_turn_s_line', 'vars[`t_turn_s`]']],"
    "'elements': {'d': {'__class__': 'Drift', 'length': 100},"
    "'c': {'__class__': 'Cavity', 'voltage': 1e4, 'harmonic': 2},"
    "'energy_program': {'p0c_interpolator': {'x': [0, 1e-6, 1], 'y': [1e9, 1.001e9, 2e9]}}}}"};

struct bytes foreign_lattice(int number) {
  const struct bytes text = bytes_of(foreign_seeds[number]);
  for (size_t i = 0; i < text.size; ++i) {
    text.data[i] = text.data[i] == '\'' ? '"' : text.data[i] == '`' ? '\'' : text.data[i];
  }
  return text;
}

static void make_lattices(seed_sink sink) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  for (int64_t row = extent_of(KEEP(types), "name", 0) - 1; row >= 0; --row) {
    struct draft draft = begin_draft((uint64_t)row);
    add_random_element(&draft, text_in(types, "name", row));
    const char *path = path_for(row == 0 ? "seed.gz" : "seed");
    OK(sxl_elements_save(draft.line, path));
    sink(bytes_in(path));
  }
  for (int i = 0; i < COUNT_OF(foreign_seeds); ++i) {
    sink(foreign_lattice(i));
  }
}

const struct reader lattice_reader = {"lattice", read_lattice, make_lattices, list_catalogue,
                                      mutate_json};
