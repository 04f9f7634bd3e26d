#include "config.h"

#include "support/random_lines.h"

#include <string.h>

static bool is(const char *type, const char *other) {
  return strcmp(type, other) == 0;
}

/* ---- Functions ------------------------------------------------------------------------------ */

static const char user_source[] = "px -= k * x * y;";

static void user_kick(void *user, int64_t count, double **v, const double *constants,
                      int64_t parameter_count, const double *parameters, int64_t table_count,
                      const double *table) {
  (void)user, (void)constants, (void)table, (void)table_count;
  for (int64_t i = 0; parameter_count > 0 && i < count; ++i) {
    v[SXL_VARIABLE_PX][i] -= parameters[0] * v[SXL_VARIABLE_X][i] * v[SXL_VARIABLE_Y][i];
  }
}

static int32_t go_on(void *user, sxl_particles *particles, int64_t turn) {
  (void)user, (void)particles, (void)turn;
  return 0;
}

void give_functions(sxl_elements *line) {
  OK(sxl_elements_set_option(line, "trust_source", 1));
  for (int64_t place = 0; place < places_in(line); ++place) {
    const char *name = NULL;
    const char *type = NULL;
    OK(sxl_elements_identify(line, place, &name, &type));
    if (is(type, "UserElement")) {
      OK(sxl_elements_set_function(line, name, user_kick, NULL));
    } else if (is(type, "Callback")) {
      OK(sxl_elements_set_callback(line, name, go_on, NULL));
    }
  }
}

/* ---- Elements ------------------------------------------------------------------------------- */

static const char *define(struct draft *draft, const char *type, const char *recipe) {
  const char *name = text_of("e%d", draft->names++);
  OK(sxl_elements_define(draft->line, type, name));
  draw_attributes(draft, name, recipe != NULL ? recipe : recipe_for(type));
  return name;
}

static const char *place(struct draft *draft, const char *name) {
  OK(sxl_elements_repeat(draft->line, places_in(draft->line), name));
  return name;
}

static const char *append(struct draft *draft, const char *type, const char *recipe) {
  return place(draft, define(draft, type, recipe));
}

static const char *define_link(struct draft *draft, const char *type, const char *attribute,
                               const char *target) {
  const char *name = define(draft, type, NULL);
  change(draft->line, "%s %s=%s", name, attribute, target);
  return name;
}

/* As in ThinSliceBendExit, or DriftExactSlice. */
static const char *parent_type(const char *slice) {
  const char *middle = strstr(slice, "Slice");
  char *parent = text_of("%s", middle + strlen("Slice"));
  char *edge = strstr(parent, "Entry") != NULL ? strstr(parent, "Entry") : strstr(parent, "Exit");
  if (edge != NULL) {
    *edge = '\0';
  }
  return *parent != '\0' ? parent : text_of("%.*s", (int)(middle - slice), slice);
}

static void drive(struct draft *draft, const char *target, const char *attribute) {
  change(draft->line, "%s targets=%s attribute=%s", append(draft, "Drive", NULL), target,
         attribute);
}

static void add_driven(struct draft *draft) {
  static const char *const targets[][2] = {
      {"Multipole", "knl[1]"},  {"Multipole", "ksl[0]"}, {"Quadrupole", "k1"},  {"Cavity", "phase"},
      {"Sextupole", "shift_x"}, {"XYShift", "dy"},       {"LimitRect", "max_x"}};
  const char *const *target = targets[draw_below(draft, COUNT_OF(targets))];
  drive(draft, append(draft, target[0], NULL), target[1]);
}

void add_random_element(struct draft *draft, const char *type) {
  if (strstr(type, "Slice") != NULL) {
    place(draft, define_link(draft, type, "parent_name", define(draft, parent_type(type), NULL)));
  } else if (is(type, "Replica")) {
    place(draft, define_link(draft, type, "parent_name", append(draft, "Multipole", NULL)));
  } else if (is(type, "ElectronCloud") || is(type, "TriCubicInterpolatedFieldMap")) {
    const char *map = append(draft, "TriCubicInterpolatedFieldMap", NULL);
    place(draft, define_link(draft, "ElectronCloud", "fieldmap", map));
  } else if (is(type, "KickMap") || is(type, "KickMapTable")) {
    place(draft, define_link(draft, "KickMap", "table", append(draft, "KickMapTable", NULL)));
  } else if (is(type, "SpaceChargeBiGaussian") || is(type, "LineDensity")) {
    const char *density = append(draft, "LineDensity", NULL);
    place(draft, define_link(draft, "SpaceChargeBiGaussian", "density_name", density));
  } else if (is(type, "Drive")) {
    add_driven(draft);
  } else if (is(type, "UserElement")) {
    const char *name = append(draft, type, "parameter_names=k");
    OK(sxl_elements_set_text(draft->line, name, "source", user_source));
    draw_attributes(draft, name, recipe_for(type));
  } else if (is(type, "Decay")) {
    /* About a third of the beam decays in a metre. */
    const double mass = draft->species->mass0 * draft->species->mass_ratio;
    change(draft->line, "%s mass=%a first_mass=%a lifetime=%a", append(draft, type, NULL), mass,
           0.9 * mass, 1e-8 * draft->species->mass0 / draft->species->p0c);
  } else {
    append(draft, type, NULL);
  }
}

/* ---- Stretches that the compiler merges, or runs as one ------------------------------------- */

/* Thin kicks of each shape that has an op of its own. */
static const char *const kicks[] = {"knl=~1e-5",
                                    "ksl=~1e-5",
                                    "knl=2e-4 hxl=2e-4 length=0.5",
                                    "knl=1e-4:1.1e-4 hxl=1e-4 ?length=0.1:1",
                                    "knl=0,~0.03",
                                    "ksl=0,~0.01",
                                    "knl=0,0,~2",
                                    "knl=0,0,0,~300",
                                    "knl=~1e-5,~0.01,~1,~100,~1e4 ksl=~1e-5,~0.01,~1,~100",
                                    "knl=0,~0.03,~1 shift_x=1e-4 ?rot_s_rad=0.01"};

static const char *any_kick(struct draft *draft) {
  return kicks[draw_below(draft, COUNT_OF(kicks))];
}

/* Now and then, something that a short cut must stop at, or step over. */
static void interrupt(struct draft *draft, const char *last_kick) {
  static const char *const types[] = {"Marker", "LimitRect", "LimitEllipse", "Monitor", "Cavity"};
  const int64_t choice = draw_below(draft, 30);
  if (choice < COUNT_OF(types)) {
    append(draft, types[choice], NULL);
  } else if (choice == COUNT_OF(types) && last_kick != NULL) {
    drive(draft, last_kick, text_of("knl[%d]", (int)draw_below(draft, 4)));
  }
}

static void add_like_kicks(struct draft *draft) {
  const char *kick = any_kick(draft);
  const char *drift =
      draw_below(draft, 2) == 0 ? "length=0.125 model=expanded" : "length=0.02:0.2 model=expanded";
  for (int64_t left = 2 + draw_below(draft, 8); left > 0; --left) {
    append(draft, "Drift", drift);
    interrupt(draft, append(draft, "Multipole", kick));
  }
}

static void add_neighbouring_kicks(struct draft *draft) {
  for (int64_t left = 2 + draw_below(draft, 4); left > 0; --left) {
    interrupt(draft, append(draft, "Multipole", any_kick(draft)));
  }
  append(draft, "Drift", NULL);
}

static void add_repeated_cell(struct draft *draft) {
  const char *drift = define(draft, "Drift", "length=0.02:0.2 model=expanded");
  const char *kick = define(draft, "Multipole", any_kick(draft));
  for (int64_t left = 2 + draw_below(draft, 6); left > 0; --left) {
    place(draft, drift);
    interrupt(draft, place(draft, kick));
  }
}

static void add_equal_slices(struct draft *draft) {
  static const char *const types[] = {"Bend", "RBend", "Quadrupole", "Sextupole", "Octupole"};
  const char *type = types[draw_below(draft, COUNT_OF(types))];
  const char *parent = define(draft, type, NULL);
  const bool thick = draw_below(draft, 3) == 0;
  const int64_t count = 2 + draw_below(draft, 4);
  const char *share = text_of("weight=%a parent_name=%s", 1.0 / (double)count, parent);
  const char *whole = text_of("parent_name=%s", parent);
  append(draft, text_of("ThinSlice%sEntry", type), whole);
  for (int64_t i = 0; i < count; ++i) {
    append(draft, text_of(thick ? "ThickSlice%s" : "DriftSlice%s", type), share);
    if (!thick) {
      append(draft, text_of("ThinSlice%s", type), share);
    }
    interrupt(draft, NULL);
  }
  append(draft, text_of("ThinSlice%sExit", type), whole);
}

static void add_like_magnets(struct draft *draft) {
  static const char *const magnets[][2] = {{"Bend", "length=0.25 angle=2e-3"},
                                           {"RBend", "length_straight=0.25 angle=~2e-3"},
                                           {"Quadrupole", "length=0.2 k1=~0.1"},
                                           {"Octupole", "length=0.1 k3=~1e3"},
                                           {"ATElement", NULL}};
  const char *const *magnet = magnets[draw_below(draft, COUNT_OF(magnets))];
  const char *drift = draw_below(draft, 2) == 0 ? "length=0" : "length=0.1";
  for (int64_t left = 2 + draw_below(draft, 3); left > 0; --left) {
    append(draft, magnet[0], magnet[1] != NULL ? magnet[1] : recipe_for("ATElement:bend"));
    append(draft, "Drift", drift);
    interrupt(draft, NULL);
  }
}

/* ---- Lines ---------------------------------------------------------------------------------- */

/* A SimpleThinBend cannot radiate, so the seed that must hold one does not. */
static bool may_radiate(uint64_t seed) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  const uint64_t row = (uint64_t)row_of(KEEP(types), "name", "SimpleThinBend");
  return seed % SEEDS_FOR_ALL_TYPES != row % SEEDS_FOR_ALL_TYPES;
}

struct draft begin_draft(uint64_t seed) {
  struct draft draft = {line_of("Drift first length=0.1 model=expanded"),
                        &all_species[seed % SPECIES], seed << 32, 0};
  const struct species *species = draft.species;
  OK(sxl_elements_set_reference(draft.line, species->p0c, species->mass0, species->q0));
  OK(sxl_elements_set_option(draft.line, "exact_drifts", draw_below(&draft, 5) == 0));
  OK(sxl_elements_set_option(draft.line, "radiation",
                             draw_below(&draft, 4) == 0 && may_radiate(seed)));
  return draft;
}

static int needs_of(const char *type) {
  return is(type, "Decay") * WITH_DECAYS | is(type, "UserElement") * WITH_SOURCE;
}

void add_random_stretch(struct draft *draft, uint64_t seed, int extras) {
  static void (*const patterns[])(struct draft *) = {add_like_kicks,         add_like_kicks,
                                                     add_neighbouring_kicks, add_repeated_cell,
                                                     add_equal_slices,       add_like_magnets};
  double radiates = 0.0;
  OK(sxl_elements_get_option(draft->line, "radiation", &radiates));
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  const int64_t count = extent_of(KEEP(types), "name", 0);
  for (int64_t row = (int64_t)(seed % SEEDS_FOR_ALL_TYPES); row < count;
       row += SEEDS_FOR_ALL_TYPES) {
    const int64_t rows[] = {row, draw_below(draft, count)};
    for (int i = 0; i < COUNT_OF(rows); ++i) {
      const char *type = text_in(types, "name", rows[i]);
      if ((needs_of(type) & ~extras) == 0 && !(radiates != 0 && is(type, "SimpleThinBend"))) {
        add_random_element(draft, type);
      }
    }
    if (draw_below(draft, 3) > 0) {
      patterns[draw_below(draft, COUNT_OF(patterns))](draft);
    }
  }
  give_functions(draft->line);
}

struct draft random_line(uint64_t seed, int extras) {
  struct draft draft = begin_draft(seed);
  add_random_stretch(&draft, seed, extras);
  return draft;
}

const char *change_at_random(struct draft *draft) {
  const char *assignment = NULL;
  while (assignment == NULL) {
    assignment = redraw_attribute(draft, text_of("e%d", (int)draw_below(draft, draft->names)));
  }
  return assignment;
}

sxl_particles *random_beam(const struct species *species, int64_t count) {
  static const point sizes = {{4e-3, 3e-4, 4e-3, 3e-4, 0.1, 1e-3}};
  point *points = scratch(count, sizeof *points);
  for (int64_t i = 0; i < count; ++i) {
    for (int axis = 0; axis < 6; ++axis) {
      const double scale = i % 3 == 0 ? 0.1 : 1.0;
      points[i].axis[axis] = scale * sizes.axis[axis] * noise((uint64_t)(6 * i + axis));
    }
  }
  return beam_of(species, count, points);
}
