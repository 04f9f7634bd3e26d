/* Tapering. In a copy of the ring the cavities become constant voltages, which do not depend on the
 * time of arrival. The reference particle is tracked from the closed orbit of the ring without
 * radiation. The tapers and voltages are set to the energies that it had, and this is repeated
 * until they converge. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "compiler/elements/rf.h"
#include "lattice/geometry.h"
#include "lattice/knobs.h"
#include "lattice/parents.h"
#include "optics/closed_orbit.h"
#include "optics/coasting.h"
#include "optics/compiled_line.h"
#include "optics/trial_momentum.h"

enum { MOST_ROUNDS = 100 };

/* The change of delta at which the iteration ends. */
#define TOLERANCE 1e-13

/* The state of one defined element. */
struct taper_state {
  int64_t places;
  double weight; /* Of a cavity: how many times the ring holds it. */
  double cycles; /* Of a cavity: the sum of weight * (phase at the reference's arrival). */
  struct sxl_wave wave;
  enum sxl_attribute_id attribute; /* The taper that it takes, if any. */
  double value;
};

struct plan {
  sxl_elements *line;
  struct taper_state *states;
  struct sxl_transfer *orbit; /* At each place, and at the end. */
  double length, voltage;     /* Of the whole ring. */
  double share;               /* The fraction of each cavity's voltage that the reference gains. */
  bool above_transition;
};

static int32_t classify_elements(struct plan *plan) {
  plan->length = sxl_line_length(plan->line);
  for (int64_t place = 0; place < plan->line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(plan->line->places[place]);
    double weight = 0.0;
    const struct sxl_element *cavity = sxl_cavity_of(element, &weight);
    struct taper_state *state = &plan->states[(cavity != NULL ? cavity : element)->number];
    if (cavity != NULL) {
      state->attribute = ATTR_PHASE_TAPER;
      state->weight += weight;
      state->wave = cavity->type->id == TYPE_ATCavity ? sxl_at_cavity_wave(cavity, false)
                                                      : sxl_cavity_wave(cavity, false);
      plan->voltage += weight * fabs(state->wave.voltage);
    } else if (sxl_takes_taper(element)) {
      state->attribute = ATTR_DELTA_TAPER;
      SXL_CHECK(++state->places == 1, SXL_ERROR_ARGUMENT,
                "element '%s' stands at more than one place, but each needs a taper of its own",
                element->name);
    }
  }
  SXL_CHECK(plan->voltage > 0.0, SXL_ERROR_NO_SOLUTION,
            "the ring has no cavity with a voltage, to give back what it radiates");
  return SXL_OK;
}

/* Makes a cavity give the fraction `share` of its voltage to every particle. */
static int32_t hold_voltage(struct sxl_element *cavity, const struct taper_state *state,
                            double share) {
  const bool at = cavity->type->id == TYPE_ATCavity;
  SXL_TRY(sxl_element_set_number(cavity, at ? ATTR_AT_VOLTAGE : ATTR_VOLTAGE,
                                 share * fabs(state->wave.voltage)));
  SXL_TRY(sxl_element_set_number(cavity, at ? ATTR_AT_FREQUENCY : ATTR_FREQUENCY, 0.0));
  if (!at) {
    SXL_TRY(sxl_element_set_number(cavity, ATTR_HARMONIC, 0.0));
    SXL_TRY(sxl_element_set_number(cavity, ATTR_LAG_TAPER, 0.0));
  }
  const struct sxl_wave wave =
      at ? sxl_at_cavity_wave(cavity, false) : sxl_cavity_wave(cavity, false);
  return sxl_element_set_number(cavity, ATTR_PHASE_TAPER,
                                HALF_PI - wave.phase - wave.lag / 360.0 * TWO_PI);
}

static int32_t apply_guess(const struct plan *plan) {
  sxl_elements *line = plan->line;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    const struct taper_state *state = &plan->states[i];
    if (state->attribute == ATTR_PHASE_TAPER) {
      SXL_TRY(hold_voltage(line->defined[i], state, plan->share));
    } else if (state->attribute == ATTR_DELTA_TAPER) {
      SXL_TRY(sxl_element_set_number(line->defined[i], ATTR_DELTA_TAPER, state->value));
    }
  }
  line->layout_revision = ++line->revision;
  return SXL_OK;
}

static void note_orbit(void *context, int64_t place, const struct sxl_transfer *map) {
  ((struct plan *)context)->orbit[place] = *map;
}

static double delta_within(const struct plan *plan, int64_t place) {
  return 0.5 *
         (plan->orbit[place].point.at[FIELD_DELTA] + plan->orbit[place + 1].point.at[FIELD_DELTA]);
}

/* Takes the next guess from the last orbit. Returns the largest change, in units of delta. */
static double improve(struct plan *plan, struct sxl_vector *start) {
  const sxl_elements *line = plan->line;
  const struct sxl_reference reference = line->reference;
  const struct particle before = sxl_kinematics_in(line, start->at[FIELD_DELTA]);
  const struct particle after =
      sxl_kinematics_in(line, plan->orbit[line->count].point.at[FIELD_DELTA]);
  const double deficit = ptau_of(&before) - ptau_of(&after);
  plan->share += deficit * reference.p0c / (fabs(reference.q0) * plan->voltage);

  double mean = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    mean += delta_within(plan, place) * sxl_element_length(line->places[place]) / plan->length;
  }
  start->at[FIELD_DELTA] -= mean;
  double change = fmax(fabs(deficit), fabs(mean));
  for (int64_t place = 0; place < line->count; ++place) {
    struct taper_state *state = &plan->states[sxl_resolve(line->places[place])->number];
    if (state->attribute == ATTR_DELTA_TAPER) {
      const double taper = delta_within(plan, place) - mean;
      change = fmax(change, fabs(taper - state->value));
      state->value = taper;
    }
  }
  return change;
}

static void find_arrival_phases(struct plan *plan) {
  const sxl_elements *line = plan->line;
  const double beta0 = sxl_kinematics_in(line, 0.0).beta0;
  double position = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    const double length = sxl_element_length(element);
    double weight = 0.0;
    const struct sxl_element *cavity = sxl_cavity_of(element, &weight);
    if (cavity != NULL) {
      struct taper_state *state = &plan->states[cavity->number];
      const bool clocked = state->wave.absolute_time && cavity->type->id != TYPE_ATCavity;
      const double zeta = 0.5 * (plan->orbit[place].point.at[FIELD_ZETA] +
                                 plan->orbit[place + 1].point.at[FIELD_ZETA]);
      const double cycles_per_metre =
          state->wave.frequency / (beta0 * SPEED_OF_LIGHT) + state->wave.harmonic / plan->length;
      const double cycles = cycles_per_metre * ((clocked ? position + 0.5 * length : 0.0) - zeta);
      state->cycles += weight * (cycles - nearest(cycles));
    }
    position += length;
  }
}

/* Of the two phases that give the share, each cavity takes the one that focuses. */
static int32_t find_phases(struct plan *plan) {
  SXL_CHECK(fabs(plan->share) < 1.0, SXL_ERROR_NO_SOLUTION,
            "the cavities have %.6g V, but the ring needs more than %.6g V", plan->voltage,
            plan->share * plan->voltage);
  find_arrival_phases(plan);
  const double cos = sqrt(1.0 - plan->share * plan->share);
  const double wanted = sxl_atan2(plan->share, plan->above_transition ? -cos : cos) / TWO_PI;
  for (int64_t i = 0; i < plan->line->defined_count; ++i) {
    struct taper_state *state = &plan->states[i];
    if (state->attribute == ATTR_PHASE_TAPER && state->wave.voltage * state->weight != 0.0) {
      const double cycles = wanted + (state->wave.voltage < 0.0 ? 0.5 : 0.0) -
                            state->wave.phase / TWO_PI - state->wave.lag / 360.0 -
                            state->cycles / state->weight;
      state->value = TWO_PI * (cycles - nearest(cycles));
    }
  }
  return SXL_OK;
}

static int32_t trace_guess(struct plan *plan, struct sxl_code *code, struct sxl_vector start) {
  SXL_TRY(apply_guess(plan));
  SXL_TRY(sxl_code_prepare(code, plan->line));
  const struct sxl_passage passage = sxl_one_turn(plan->line, code, SXL_PLANES);
  const struct sxl_matrix identity = sxl_identity();
  return sxl_trace_passage(&passage, start, &identity, note_orbit, plan);
}

/* A ring that loses several percent a turn cannot be passed without tapers. So the first guess
 * comes from a turn at a low energy, since the relative loss scales as E^3. */
static int32_t guess_tapers(struct plan *plan, struct sxl_code *code, struct sxl_vector *start) {
  const double ratio = 8.0;
  const double cube = ratio * ratio * ratio;
  SXL_TRY(sxl_scale_momentum(plan->line, 1.0 / ratio));
  for (int round = 0; round < 3; ++round) {
    SXL_TRY(trace_guess(plan, code, *start));
    (void)improve(plan, start);
  }
  SXL_TRY(sxl_scale_momentum(plan->line, ratio));
  plan->share *= cube * ratio;
  start->at[FIELD_DELTA] *= cube;
  for (int64_t i = 0; i < plan->line->defined_count; ++i) {
    plan->states[i].value *= cube;
  }
  return SXL_OK;
}

static int32_t converge(struct plan *plan, struct sxl_code *code, struct sxl_vector start) {
  for (int round = 0; round < MOST_ROUNDS; ++round) {
    SXL_TRY(trace_guess(plan, code, start));
    if (improve(plan, &start) <= TOLERANCE) {
      return SXL_OK;
    }
  }
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION, "the tapers have not settled after %d rounds",
                  MOST_ROUNDS);
}

static int32_t iterate(struct plan *plan, struct sxl_code *code) {
  struct sxl_closed_orbit ideal;
  SXL_TRY(sxl_prepare_for_optics(plan->line, PLANE_ZETA));
  SXL_TRY(sxl_code_prepare(code, plan->line));
  struct sxl_passage passage = sxl_one_turn(plan->line, code, PLANE_ZETA);
  SXL_TRY(sxl_find_closed_orbit(&passage, (struct sxl_vector){{0}}, &ideal));
  plan->above_transition = sxl_coasting_slip(&ideal.turn) < 0.0;
  SXL_TRY(classify_elements(plan));
  plan->line->options[LINE_RADIATION] = 1.0;
  int32_t status = converge(plan, code, ideal.start);
  if (status == SXL_ERROR_NO_SOLUTION) {
    plan->share = 0.0;
    for (int64_t i = 0; i < plan->line->defined_count; ++i) {
      plan->states[i].value = 0.0;
    }
    SXL_TRY(guess_tapers(plan, code, &ideal.start));
    status = converge(plan, code, ideal.start);
  }
  return status == SXL_OK ? find_phases(plan) : status;
}

static int32_t make_plan(struct plan *plan) {
  SXL_CHECK(sxl_radiates(plan->line), SXL_ERROR_ARGUMENT,
            "the line does not radiate; configure its radiation before tapering it");
  SXL_TRY(sxl_make_static(plan->line, 0));
  SXL_NEW(plan->states, plan->line->defined_count);
  SXL_NEW(plan->orbit, plan->line->count + 1);
  struct sxl_code code = {0};
  const int32_t status = iterate(plan, &code);
  sxl_code_free(&code);
  return status;
}

/* A line never loses a definition, so the elements of the copy still have the same numbers. */
static int32_t apply(const struct plan *plan, sxl_elements *elements) {
  for (int64_t i = 0; i < plan->line->defined_count; ++i) {
    if (plan->states[i].attribute != ATTR_END) {
      SXL_TRY(sxl_element_reserve(elements->defined[i], 2));
    }
  }
  for (int64_t i = 0; i < plan->line->defined_count; ++i) {
    struct sxl_element *element = elements->defined[i];
    const struct taper_state *state = &plan->states[i];
    if (state->attribute != ATTR_END && element->type == plan->line->defined[i]->type) {
      SXL_TRY(sxl_element_set_number(element, state->attribute, state->value));
    }
    if (state->attribute == ATTR_PHASE_TAPER && sxl_number(element, ATTR_LAG_TAPER) != 0.0) {
      SXL_TRY(sxl_element_set_number(element, ATTR_LAG_TAPER, 0.0));
    }
  }
  elements->layout_revision = ++elements->revision;
  return sxl_knobs_reconcile(elements);
}

SXL_EXPORT int32_t sxl_elements_taper(sxl_elements *elements) {
  struct plan plan = {0};
  SXL_TRY(sxl_elements_copy(elements, &plan.line));
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = make_plan(&plan);
  if (status == SXL_OK) {
    sxl_elements_lock(elements);
    status = sxl_elements_unlock(elements, apply(&plan, elements));
  }
  sxl_arithmetic_leave(&callers);
  free(plan.states);
  free(plan.orbit);
  sxl_elements_release(plan.line);
  return status;
}
