#include "taylor/expansion/expander.h"

#include "base/memory.h"
#include "lattice/parents.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

static int compare_integers(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int compare_attributes(const struct sxl_varied *a, const struct sxl_varied *b) {
  const int by_element = compare_integers(a->element->number, b->element->number);
  const int by_id = compare_integers(a->id, b->id);
  return by_element != 0 ? by_element : by_id != 0 ? by_id : compare_integers(a->entry, b->entry);
}

static int compare_variations(const void *first, const void *second) {
  const struct sxl_variation_term *a = first;
  const struct sxl_variation_term *b = second;
  const int by_attribute = compare_attributes(&a->attribute, &b->attribute);
  return by_attribute != 0 ? by_attribute : compare_integers(a->knob_monomial, b->knob_monomial);
}

static int32_t index_variations(struct sxl_expander *expander,
                                const struct sxl_variations *variations) {
  const int64_t count = variations->count;
  const int64_t elements = expander->flow->line->defined_count;
  SXL_NEW(expander->variations, count);
  SXL_NEW(expander->first_variation, elements + 1);
  for (int64_t i = 0; i < count; ++i) {
    expander->variations[i] = variations->items[i];
    ++expander->first_variation[variations->items[i].attribute.element->number + 1];
  }
  qsort(expander->variations, (size_t)count, sizeof *variations->items, compare_variations);
  for (int64_t number = 0; number < elements; ++number) {
    expander->first_variation[number + 1] += expander->first_variation[number];
  }
  return SXL_OK;
}

int32_t sxl_expander_open(struct sxl_expander *expander, const struct sxl_flow *flow,
                          const struct sxl_algebra *algebra, struct sxl_recorded_particle particle,
                          const struct sxl_variations *variations) {
  *expander = (struct sxl_expander){
      .flow = flow, .particle = particle, .differenced = SXL_NONE, .registers.algebra = algebra};
  SXL_RESERVE(expander->coordinates, expander->coordinate_capacity, N);
  for (int i = 0; i < N; ++i) {
    SXL_TRY(sxl_registers_take(&expander->registers, &expander->coordinates[i]));
    sxl_series_set(algebra, expander->coordinates[i], particle.point[i]);
  }
  return variations->count > 0 ? index_variations(expander, variations) : SXL_OK;
}

void sxl_expander_close(struct sxl_expander *expander) {
  sxl_registers_free(&expander->registers);
  sxl_step_tape_free(&expander->tape);
  free((void *)expander->coordinates);
  free(expander->variations);
  free(expander->first_variation);
  free(expander->attributes);
}

/* The elements that a place takes its values from: its own and, for a slice, the parent. */
static int sources_of(const sxl_elements *line, int64_t place,
                      const struct sxl_element *sources[2]) {
  sources[0] = sxl_resolve(line->places[place]);
  sources[1] = sources[0]->type->traits & SLICE ? sxl_parent(sources[0]) : NULL;
  return sources[1] != NULL ? 2 : 1;
}

static bool is_varied(const struct sxl_expander *expander, int64_t place) {
  const struct sxl_element *sources[2];
  bool varied = false;
  for (int i = sources_of(expander->flow->line, place, sources) - 1; i >= 0; --i) {
    const int64_t *first = &expander->first_variation[sources[i]->number];
    varied |= first[1] > first[0];
  }
  return varied;
}

/* Lists the attributes of one element after the `count` that the place has so far. With `seeds`, it
 * also makes their series, which follow the coordinates. */
static int32_t add_inputs(struct sxl_expander *expander, const struct sxl_element *element,
                          bool seeds, int64_t *count) {
  const struct sxl_algebra *algebra = expander->registers.algebra;
  const int64_t *first = &expander->first_variation[element->number];
  for (int64_t i = first[0]; i < first[1]; ++i) {
    const struct sxl_variation_term *term = &expander->variations[i];
    if (i == first[0] || compare_attributes(&term[-1].attribute, &term->attribute) != 0) {
      SXL_RESERVE(expander->attributes, expander->attribute_capacity, *count + 1);
      SXL_RESERVE(expander->coordinates, expander->coordinate_capacity, N + *count + 1);
      if (seeds) {
        SXL_TRY(sxl_registers_take(&expander->registers, &expander->coordinates[N + *count]));
        sxl_series_set(algebra, expander->coordinates[N + *count], 0.0);
      }
      expander->attributes[(*count)++] = term->attribute;
    }
    if (seeds) {
      sxl_series_add_term(algebra, expander->coordinates[N + *count - 1], 0, term->knob_monomial,
                          term->coefficient);
    }
  }
  return SXL_OK;
}

static int32_t list_inputs(struct sxl_expander *expander, int64_t place, bool seeds,
                           int64_t *count) {
  const struct sxl_element *sources[2];
  const int source_count = sources_of(expander->flow->line, place, sources);
  for (int i = 0; i < source_count; ++i) {
    SXL_TRY(add_inputs(expander, sources[i], seeds, count));
  }
  return SXL_OK;
}

/* The first varied place from `place` on, or `end`. */
static int64_t next_varied(struct sxl_expander *expander, int64_t place, int64_t end) {
  if (expander->first_variation == NULL) {
    return end;
  }
  if (place < expander->unvaried_begin || place > expander->unvaried_end) {
    expander->unvaried_begin = expander->unvaried_end = place;
  }
  while (expander->unvaried_end < end && !is_varied(expander, expander->unvaried_end)) {
    ++expander->unvaried_end;
  }
  return expander->unvaried_end < end ? expander->unvaried_end : end;
}

int32_t sxl_expander_record(struct sxl_expander *expander, int64_t end,
                            struct sxl_recorded_particle *particle, struct sxl_step_tape *tape) {
  const int64_t limit = next_varied(expander, particle->place, end);
  if (limit > particle->place) {
    return sxl_record_step(expander->flow, limit, particle, tape);
  }
  int64_t count = 0;
  SXL_TRY(list_inputs(expander, particle->place, false, &count));
  return sxl_record_varied(expander->flow, expander->attributes, count,
                           expander->registers.algebra->knobs.order, particle, tape);
}

int32_t sxl_expander_evaluate(struct sxl_expander *expander, int64_t place,
                              const struct sxl_step_tape *tape) {
  SXL_TRY(tape->inputs > N ? list_inputs(expander, place, true, &(int64_t){0}) : SXL_OK);
  if (expander->differenced == SXL_NONE) {
    expander->differenced = tape->differenced;
  }
  return sxl_evaluate_tape(&expander->registers, tape, expander->coordinates);
}

int32_t sxl_expander_advance(struct sxl_expander *expander, int64_t end) {
  while (expander->particle.place < end) {
    const int64_t place = expander->particle.place;
    SXL_TRY(sxl_expander_record(expander, end, &expander->particle, &expander->tape));
    SXL_TRY(sxl_expander_evaluate(expander, place, &expander->tape));
  }
  return SXL_OK;
}
