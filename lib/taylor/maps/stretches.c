#include "taylor/maps/stretches.h"

#include "base/memory.h"
#include "taylor/expansion/energy.h"
#include "taylor/series/substitution.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE, STRETCH_VARIABLES = N - 1 };

/* The coordinates are those of `stretch`, at the arguments `whole`; or, between stretches, they are
 * `whole` itself. Both hold delta. */
struct passage_map {
  const struct sxl_passage *passage;
  struct sxl_flow flow;
  struct sxl_algebra five;
  const struct sxl_algebra *six;
  struct sxl_expander stretch, whole;
  struct sxl_series *work, *five_work; /* Spare series of either algebra. */
  struct sxl_recorded_particle particle;
  struct sxl_step_tape tape;
  bool is_in_stretch, is_first_stretch;
  int64_t nodes_without_rf; /* Evaluated in six variables since the last tape that needed them. */
};

static int variable_of(int field) {
  return field < FIELD_ZETA ? field : field - 1;
}

static int field_of(int variable) {
  return variable < FIELD_ZETA ? variable : variable + 1;
}

static double beta0_of(const struct passage_map *map) {
  return sxl_kinematics(0.0, map->particle.point[FIELD_P0C], sxl_kinematic_mass(map->passage->line))
      .beta0;
}

/* Follows the one node that holds zeta, which must be read only to add to it. */
static bool only_adds_to_zeta(const struct sxl_step_tape *tape) {
  int32_t zeta = FIELD_ZETA;
  while (tape->nodes[zeta].uses == 1 && tape->nodes[zeta].last_use < tape->count) {
    const struct sxl_node *node = &tape->nodes[tape->nodes[zeta].last_use];
    const bool adds = node->kind == NODE_SUM ? node->factors[node->arguments[1] == zeta] == 1.0
                                             : node->arguments[2] == zeta;
    if (!adds) {
      return false;
    }
    zeta = tape->nodes[zeta].last_use;
  }
  return tape->nodes[zeta].uses == 1 && tape->outputs[FIELD_ZETA] == zeta;
}

static void begin_stretch(struct passage_map *map) {
  for (int field = 0; field < N; ++field) {
    struct sxl_series *coordinate = map->stretch.coordinates[field];
    sxl_series_set(&map->five, coordinate, map->particle.point[field]);
    sxl_series_add_term(&map->five, coordinate, 1 + variable_of(field), 0, field != FIELD_ZETA);
  }
  map->is_in_stretch = true;
}

/* The first stretch starts from the map's own variables, so its terms only get other numbers. */
static void begin_first_stretch(struct passage_map *map) {
  begin_stretch(map);
  map->is_first_stretch = true;
  struct sxl_series *delta = map->stretch.coordinates[FIELD_DELTA];
  sxl_series_set(&map->five, delta, map->particle.point[FIELD_DELTA]);
  sxl_series_to_pzeta(&map->five, delta, beta0_of(map), map->five_work);
  sxl_series_add_term(&map->five, delta, 1 + variable_of(FIELD_DELTA), 0, 1.0);
  sxl_series_to_delta(&map->five, delta, beta0_of(map), map->five_work);
}

static int32_t renumber_stretch(struct passage_map *map) {
  const struct sxl_monomials *monomials = &map->five.coordinates;
  int32_t *numbers = NULL;
  SXL_NEW(numbers, monomials->count);
  for (int32_t i = 1; i < monomials->count; ++i) {
    numbers[i] = sxl_monomial_product(&map->six->coordinates, numbers[monomials->lower[i]],
                                      1 + field_of(monomials->factor[i]));
  }
  for (int field = 0; field < N; ++field) {
    const struct sxl_series *from = map->stretch.coordinates[field];
    struct sxl_series *to = map->whole.coordinates[field];
    sxl_series_set(map->six, to, 0.0);
    for (int32_t i = 0; i < monomials->count; ++i) {
      for (int32_t k = 0; k < map->five.knobs.count; ++k) {
        sxl_series_add_term(map->six, to, numbers[i], k, sxl_series_term(&map->five, from, i, k));
      }
    }
  }
  sxl_series_add_term(map->six, map->whole.coordinates[FIELD_ZETA], 1 + FIELD_ZETA, 0, 1.0);
  free(numbers);
  return SXL_OK;
}

static int32_t compose_stretch(struct passage_map *map) {
  struct sxl_series stretch[N];
  struct sxl_series offsets[STRETCH_VARIABLES];
  struct sxl_series **whole = map->whole.coordinates;
  for (int field = 0; field < N; ++field) {
    stretch[field] = *map->stretch.coordinates[field];
    whole[field]->terms[0] = 0.0;
  }
  for (int variable = 0; variable < STRETCH_VARIABLES; ++variable) {
    offsets[variable] = *whole[field_of(variable)];
  }
  SXL_TRY(sxl_series_substitute(&map->five, N, stretch, map->six, offsets, map->work));
  for (int field = 0; field < N; ++field) {
    sxl_series_combine(map->six, whole[field], field == FIELD_ZETA, whole[field], 1.0,
                       &map->work[field]);
  }
  return SXL_OK;
}

static int32_t end_stretch(struct passage_map *map) {
  const bool is_first = map->is_first_stretch;
  map->is_in_stretch = map->is_first_stretch = false;
  return is_first ? renumber_stretch(map) : compose_stretch(map);
}

/* Composing costs about a product for each monomial, so a stretch begins only once the line has
 * gone on without RF for about as long. A knob may move the orbit, and composing about another
 * orbit would spoil the highest terms. */
static bool is_stretch_due(const struct passage_map *map) {
  return map->five.knobs.variables == 0 && map->nodes_without_rf > map->five.coordinates.count;
}

static int32_t take_step(struct passage_map *map, int64_t end) {
  struct sxl_recorded_particle after = map->particle;
  SXL_TRY(sxl_expander_record(&map->whole, end, &after, &map->tape));
  if (!only_adds_to_zeta(&map->tape)) {
    SXL_TRY(map->is_in_stretch ? end_stretch(map) : SXL_OK);
    map->nodes_without_rf = 0;
  } else if (!map->is_in_stretch) {
    map->nodes_without_rf += map->tape.count;
    if (is_stretch_due(map)) {
      begin_stretch(map);
    }
  }
  SXL_TRY(sxl_expander_evaluate(map->is_in_stretch ? &map->stretch : &map->whole,
                                map->particle.place, &map->tape));
  map->six->watch->done += after.place - map->particle.place;
  map->particle = after;
  return SXL_OK;
}

static int32_t pass(struct passage_map *map) {
  const struct sxl_passage *passage = map->passage;
  struct sxl_recorded_particle *particle = &map->particle;
  const int64_t places = passage->line->count;
  for (int64_t left = passage->count; left > 0;) {
    const int64_t end = left < places - particle->place ? particle->place + left : places;
    left -= end - particle->place;
    while (particle->place < end) {
      SXL_TRY(take_step(map, end));
    }
    if (end == places) {
      particle->place = 0;
      particle->point[FIELD_ZETA] += passage->closure.zeta;
      particle->point[FIELD_DELTA] += passage->closure.delta;
    }
  }
  return map->is_in_stretch ? end_stretch(map) : SXL_OK;
}

static int32_t expand(struct passage_map *map, const struct sxl_variations *variations,
                      struct sxl_series *coordinates) {
  const struct sxl_algebra *six = map->six;
  SXL_TRY(
      sxl_algebra_open(&map->five, (struct sxl_orders){STRETCH_VARIABLES, six->coordinates.order,
                                                       six->knobs.variables, six->knobs.order}));
  map->five.loops = six->loops;
  map->five.watch = six->watch;
  SXL_TRY(sxl_expander_open(&map->stretch, &map->flow, &map->five, map->particle, variations));
  SXL_TRY(sxl_expander_open(&map->whole, &map->flow, six, map->particle, variations));
  SXL_TRY(sxl_series_create(six, N, &map->work));
  SXL_TRY(sxl_series_create(&map->five, 2, &map->five_work));
  begin_first_stretch(map);
  SXL_TRY(pass(map));
  for (int field = 0; field < N; ++field) {
    sxl_series_copy(six, &coordinates[field], map->whole.coordinates[field]);
    coordinates[field].terms[0] = map->particle.point[field];
  }
  sxl_series_to_pzeta(six, &coordinates[FIELD_DELTA], beta0_of(map), map->work);
  return SXL_OK;
}

int32_t sxl_expand_passage(const struct sxl_preparation *preparation,
                           const struct sxl_algebra *algebra, struct sxl_series *coordinates,
                           double *p0c) {
  const struct sxl_passage *passage = &preparation->solution.passage;
  struct passage_map map = {.passage = passage,
                            .flow = {.line = passage->line,
                                     .code = passage->code,
                                     .coasting = passage->planes < SXL_PLANES},
                            .six = algebra,
                            .particle.place = passage->first};
  memcpy(map.particle.point, preparation->solution.orbit.start.at, sizeof(struct sxl_vector));
  map.particle.point[FIELD_P0C] = passage->p0c;
  const int32_t status = expand(&map, &preparation->variations, coordinates);
  *p0c = map.particle.point[FIELD_P0C];
  sxl_expander_close(&map.stretch);
  sxl_expander_close(&map.whole);
  sxl_step_tape_free(&map.tape);
  free(map.work);
  free(map.five_work);
  sxl_algebra_close(&map.five);
  return status;
}
