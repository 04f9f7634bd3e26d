#include "derivatives/trials.h"

#include "base/memory.h"
#include "compiler/driven/driven.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/radiation.h"
#include "lattice/at_aliases.h"
#include "lattice/at_attributes.h"
#include "lattice/parents.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Changes of frame are differences of lengths and of cosines, so some are only rounding. */
#define FRAME_NOISE 0x1p-49

enum { MOST_LOWERINGS = 1 << 16, TYPICAL_ATTEMPTS = 6, ZERO_STRENGTH_KICKS = 7 };

/* The copy's links lead to the line's own elements, and are not counted among their uses. */
static int32_t copy_element(struct sxl_element *copy, const struct sxl_element *original) {
  *copy = *original;
  copy->values = NULL;
  copy->value_count = copy->value_capacity = 0;
  SXL_TRY(sxl_element_copy(original, copy));
  for (int64_t i = 0; i < original->value_count; ++i) {
    copy->values[i].element = original->values[i].element;
  }
  return SXL_OK;
}

static void clear_copy(struct sxl_element *copy) {
  for (int64_t i = 0; i < copy->value_count; ++i) {
    copy->values[i].element = NULL;
  }
  sxl_element_clear(copy);
}

void sxl_trials_close(struct sxl_trials *trials) {
  clear_copy(&trials->element);
  clear_copy(&trials->parent);
  sxl_emitter_free(&trials->out);
  free(trials->present);
  free(trials->typical);
}

static int32_t copy_place(struct sxl_trials *trials, const struct sxl_element *element) {
  SXL_TRY(copy_element(&trials->element, element));
  for (int64_t i = 0; (element->type->traits & SLICE) && i < element->value_count; ++i) {
    if (element->values[i].id == ATTR_PARENT_NAME) {
      trials->element.values[i].element = &trials->parent;
      SXL_TRY(copy_element(&trials->parent, sxl_parent(element)));
    }
  }
  return SXL_OK;
}

/* A value on the edge of its range has trials on both sides of it. */
static double first_radius(const struct sxl_attribute *attribute, double value) {
  double radius = fmax(fabs(value), 1.0);
  if (attribute->kind == KIND_REAL) {
    radius = value > attribute->minimum ? fmin(radius, value - attribute->minimum) : radius;
    radius = value < attribute->maximum ? fmin(radius, attribute->maximum - value) : radius;
  }
  return ldexp(0.5, ilogb(radius));
}

/* Whether setting one number sets the other, as with two names of one strength. */
static bool overlap(struct sxl_varied first, struct sxl_varied second) {
  const struct sxl_address a = {(struct sxl_element *)first.element, first.id, first.entry};
  const struct sxl_address b = {(struct sxl_element *)second.element, second.id, second.entry};
  const struct sxl_address stored_a = sxl_address_stored(a);
  const struct sxl_address stored_b = sxl_address_stored(b);
  return a.element == b.element &&
         ((stored_a.id == stored_b.id && stored_a.entry == stored_b.entry) ||
          sxl_address_follows(a, b) || sxl_address_follows(b, a));
}

static int32_t add_number(struct sxl_trials *trials, struct sxl_varied varied, int64_t index) {
  SXL_TRY(sxl_check_derivative(varied));
  if (trials->number_count == SXL_MOST_VARIED) {
    return sxl_refuse_derivative(varied, "is one too many for this element");
  }
  for (int i = 0; i < trials->number_count; ++i) {
    if (overlap(trials->numbers[i].varied, varied)) {
      return sxl_refuse_derivative(varied, "is not independent of another varied attribute");
    }
  }
  const char *unit = sxl_attributes[varied.id].unit;
  const bool is_geometric = strcmp(unit, "m") == 0 || strcmp(unit, "rad") == 0;
  const bool is_own = varied.element->number == trials->element.number;
  const double value = sxl_varied_value(varied);
  struct sxl_trial_number *number = &trials->numbers[trials->number_count++];
  *number = (struct sxl_trial_number){
      .varied = varied,
      .input = (int32_t)(SXL_PHASE_SPACE + index),
      .copy = {is_own ? &trials->element : &trials->parent, varied.id, varied.entry},
      .present = value,
      .noise = is_geometric ? FRAME_NOISE : 0.0,
      .radius = first_radius(&sxl_attributes[varied.id], value)};
  return sxl_element_prefix_error(varied.element, sxl_address_set(number->copy, value));
}

/* Whether a bend holds the attribute's field in its kicks. */
static bool is_kicked_field(enum sxl_attribute_id id) {
  return id == ATTR_K1 || id == ATTR_K2 || id == ATTR_K3 || id == ATTR_K0S || id == ATTR_K1S ||
         id == ATTR_K2S || id == ATTR_K3S || id == ATTR_KNL || id == ATTR_KSL ||
         id == ATTR_KNL_REL || id == ATTR_KSL_REL;
}

/* A magnet with no strength needs one kick, but its derivative by the strength needs more. One that
 * radiates keeps its steps, since it radiates at the end of each. A bend needs more for a weak
 * field too, since the orbit curves between its kicks. */
static int32_t fix_kicks(struct sxl_trials *trials) {
  struct sxl_element *magnet = trials->parent.type != NULL ? &trials->parent : &trials->element;
  if (!sxl_chooses_kicks(magnet)) {
    return SXL_OK;
  }
  bool may_refine = false;
  bool varies_field = false;
  for (int i = 0; i < trials->number_count; ++i) {
    may_refine |= trials->numbers[i].present == 0.0;
    varies_field |= is_kicked_field(trials->numbers[i].varied.id);
  }
  may_refine &= sxl_choice(magnet, ATTR_INTEGRATOR) == INTEGRATOR_ADAPTIVE;
  struct sxl_discretisation needed;
  SXL_TRY(sxl_element_prefix_error(magnet, sxl_discretise(magnet, 1.0, NOT_SAMPLED, &needed)));
  const bool radiates = sxl_radiates(trials->out.line);
  const enum sxl_sampled_by radiation = radiates ? SAMPLED_BY_SIXLANE : NOT_SAMPLED;
  may_refine &= needed.kicks == 1;
  if (varies_field && sxl_has_pole_faces(magnet) && !(radiates && may_refine)) {
    return sxl_fix_for_weak_fields(magnet, radiation);
  }
  SXL_TRY(sxl_fix_discretisation(magnet, radiation));
  if (may_refine) {
    const double steps = sxl_number(magnet, ATTR_NUM_MULTIPOLE_KICKS);
    SXL_TRY(sxl_element_set_number(magnet, ATTR_INTEGRATOR, INTEGRATOR_YOSHIDA_6));
    SXL_TRY(sxl_element_set_number(magnet, ATTR_NUM_MULTIPOLE_KICKS, steps * ZERO_STRENGTH_KICKS));
  }
  return SXL_OK;
}

/* An ATElement's setters change other attributes too. Any other number is simply written, even out
 * of its range. */
static int32_t write_trial(const struct sxl_trial_number *number) {
  const struct sxl_address copy = number->copy;
  if (copy.element->type->id == TYPE_ATElement &&
      (sxl_is_at_alias(copy.id) || !sxl_is_set(copy.element, copy.id) ||
       sxl_attributes[copy.id].kind == KIND_ARRAY || sxl_is_at_gradient(copy.element, copy.id))) {
    return sxl_address_set(copy, number->trial);
  }
  sxl_element_storage(copy.element, copy.id)[copy.entry] = number->trial;
  return SXL_OK;
}

/* Values that the element cannot take are no failure. */
static int32_t lower(struct sxl_trials *trials, bool *is_valid) {
  struct sxl_emitter *out = &trials->out;
  if (++trials->lowerings > MOST_LOWERINGS) {
    return sxl_refuse_derivative(trials->numbers[0].varied,
                                 "is mixed with too many others at this order");
  }
  out->count = 0;
  out->status = SXL_OK;
  out->position = trials->position;
  for (int i = 0; out->status == SXL_OK && i < trials->number_count; ++i) {
    out->status = write_trial(&trials->numbers[i]);
  }
  sxl_begin_step(out);
  int32_t status = out->status == SXL_OK ? sxl_lower(out, &trials->element) : out->status;
  if (status == SXL_OK) {
    sxl_end_step(out);
    status = out->status;
  }
  *is_valid = status == SXL_OK;
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

static bool has_typical_ops(const struct sxl_trials *trials) {
  const union sxl_word *typical = trials->typical;
  const union sxl_word *words = trials->out.words;
  bool same = trials->out.count == trials->count;
  for (int64_t at = 0, run_end = 0; same && at < trials->count;) {
    same = words[at].integer == typical[at].integer;
    if (at == run_end) {
      run_end += typical[at++].run.words;
    } else {
      at += typical[at].op.kind == OP_END ? 1 : typical[at].op.words;
    }
  }
  return same;
}

int32_t sxl_run_trial(struct sxl_trials *trials, bool *fits) {
  SXL_TRY(lower(trials, fits));
  *fits = *fits && has_typical_ops(trials);
  return SXL_OK;
}

static int32_t keep_step(const struct sxl_trials *trials, union sxl_word **kept) {
  free(*kept);
  SXL_NEW(*kept, trials->out.count);
  if (trials->out.count > 0) {
    memcpy(*kept, trials->out.words, (size_t)trials->out.count * sizeof **kept);
  }
  return SXL_OK;
}

/* Lowering drops what is 0, and what cancels. A tiny value keeps the first, and a change of the
 * size of rounding keeps the second. */
static int32_t find_present_step(struct sxl_trials *trials, bool *found) {
  *found = false;
  for (int nudged = 0; !*found && nudged < 2; ++nudged) {
    for (int i = 0; i < trials->number_count; ++i) {
      struct sxl_trial_number *number = &trials->numbers[i];
      const double value = number->present;
      const double nudge = (4 + 3 * i) * DBL_EPSILON * (value != 0.0 ? value : number->radius);
      number->trial = nudged ? value + nudge : value != 0.0 ? value : SXL_TINY * (1.0 + 0.37 * i);
    }
    SXL_TRY(sxl_run_trial(trials, found));
  }
  for (int i = 0; *found && i < trials->number_count; ++i) {
    trials->numbers[i].present = trials->numbers[i].trial;
  }
  return *found ? keep_step(trials, &trials->present) : SXL_OK;
}

/* The typical values lie far off, so that every operand that varies shows it, unless the ops change
 * on the way. */
static int32_t find_steps(struct sxl_trials *trials) {
  for (int attempt = 0; attempt < TYPICAL_ATTEMPTS; ++attempt) {
    for (int i = 0; i < trials->number_count; ++i) {
      struct sxl_trial_number *number = &trials->numbers[i];
      number->radius *= attempt > 0 ? 0x1p-4 : 1.0;
      number->trial = number->typical =
          number->present + number->radius / (3.1622776601683795 + 0.37 * i);
    }
    bool found = false;
    SXL_TRY(lower(trials, &found));
    trials->count = trials->out.count;
    SXL_TRY(found ? keep_step(trials, &trials->typical) : SXL_OK);
    SXL_TRY(found ? find_present_step(trials, &found) : SXL_OK);
    if (found) {
      return SXL_OK;
    }
  }
  return sxl_refuse_derivative(trials->numbers[0].varied,
                               "changes the kind of map at its present value");
}

int32_t sxl_trials_open(struct sxl_trials *trials, const struct sxl_flow *flow, int64_t place,
                        const struct sxl_varied *varied, int64_t count) {
  const struct sxl_code *code = flow->code;
  trials->tables = code->tables;
  trials->tables.is_borrowed = true;
  trials->out.tables = &trials->tables;
  trials->out.keeps_frames = true;
  sxl_enter_place(&trials->out,
                  (struct sxl_line_context){flow->line, code->positions, &code->users}, place);
  trials->position = trials->out.position;
  SXL_TRY(copy_place(trials, sxl_resolve(flow->line->places[place])));
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(sxl_place_follows(flow->line, place, varied[i].element)
                ? add_number(trials, varied[i], i)
                : SXL_OK);
  }
  SXL_TRY(fix_kicks(trials));
  SXL_TRY(find_steps(trials));
  for (int64_t i = 0; i < trials->count; ++i) {
    union sxl_word *word = &trials->present[i];
    if (word->integer != trials->typical[i].integer && fabs(word->number) < SXL_NEGLIGIBLE) {
      word->number = 0.0;
    }
  }
  return SXL_OK;
}
