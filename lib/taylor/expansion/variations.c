#include "taylor/expansion/variations.h"

#include "base/memory.h"
#include "derivatives/varied.h"
#include "lattice/drives.h"
#include "taylor/expansion/knob_series.h"

struct search {
  const struct sxl_compiled_line *compiled;
  int64_t count;
  const char *const *parameters;
  int32_t *nodes;
  bool *is_exact;
  const struct sxl_monomials *knobs;  /* NULL if each parameter is varied alone. */
  struct sxl_parameter_array members; /* Of `parameters`, if they are varied together. */
  double *shifts;
  struct sxl_variations *variations;
  struct sxl_drives drives; /* Empty unless the line depends on the turn. */
};

static bool sets_rf_clock(struct sxl_varied varied) {
  const bool is_absolute = sxl_number(varied.element, ATTR_ABSOLUTE_TIME) != 0.0;
  return varied.id == ATTR_AT_FREQUENCY ||
         (is_absolute && (varied.id == ATTR_FREQUENCY || varied.id == ATTR_FREQUENCY_RF ||
                          varied.id == ATTR_HARMONIC));
}

/* These two act between the user's line and the maps: in the private line's copy of a driven value,
 * and in the RF's clock, which closes the orbit. */
static int32_t check_direct(const struct search *search, struct sxl_varied varied) {
  const int64_t *channels = search->drives.first_channel;
  if (channels != NULL && channels[varied.element->number] != SXL_NO_CHANNEL) {
    return sxl_refuse_derivative(varied, "belongs to an element that a Drive changes");
  }
  if (search->compiled->use.planes == SXL_PLANES && sets_rf_clock(varied)) {
    return sxl_refuse_derivative(varied, "sets the RF's clock");
  }
  return SXL_OK;
}

static int32_t add_reached(const struct search *search, const struct sxl_reached *reached,
                           int32_t knob_monomial) {
  const struct sxl_address address = reached->address;
  if (address.element == NULL || reached->derivative == 0.0) {
    return SXL_OK;
  }
  struct sxl_varied varied = {address.element, address.id, address.entry};
  const struct sxl_element *copy = search->compiled->line->defined[address.element->number];
  /* The optics make a marker of what they ignore, such as an aperture. */
  if (copy->type != address.element->type && address.element->type->id != TYPE_Drive) {
    return SXL_OK;
  }
  if (sxl_optics_ignore(address.element, address.id)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_check_derivative(varied));
  SXL_TRY(check_direct(search, varied));
  varied.element = copy;
  struct sxl_variations *variations = search->variations;
  SXL_RESERVE(variations->items, variations->capacity, variations->count + 1);
  variations->items[variations->count++] =
      (struct sxl_variation_term){varied, knob_monomial, reached->derivative};
  return SXL_OK;
}

static int32_t add_parameter(const struct search *search, sxl_elements *line, int64_t parameter) {
  const int64_t before = search->variations->count;
  struct sxl_reach reach = {0};
  int32_t status = sxl_knobs_differentiate(line, 1, &search->nodes[parameter], 0, &reach);
  for (int64_t i = 0; status == SXL_OK && i < reach.count; ++i) {
    status = add_reached(search, &reach.items[i], (int32_t)(1 + parameter));
  }
  free(reach.items);
  if (search->is_exact == NULL || (status != SXL_OK && status != SXL_ERROR_UNSUPPORTED)) {
    return status;
  }
  search->is_exact[parameter] = status == SXL_OK;
  search->variations->count = status == SXL_OK ? search->variations->count : before;
  return SXL_OK;
}

static int32_t add_term(void *search, const struct sxl_reached *reached, int32_t knob_monomial) {
  return add_reached(search, reached, knob_monomial);
}

static int32_t add_together(const struct search *search, sxl_elements *line) {
  for (int64_t i = 0; i < search->count; ++i) {
    const struct sxl_parameter *member = &search->members.items[i];
    search->shifts[member->variable] =
        member->sign * (sxl_knobs_get(line, search->nodes[i]) - member->start);
  }
  return sxl_visit_knob_terms(line, search->knobs, search->members, search->nodes, add_term,
                              (void *)search);
}

static int32_t add_parameters(const struct search *search, sxl_elements *line) {
  if (search->knobs != NULL) {
    return add_together(search, line);
  }
  for (int64_t parameter = 0; parameter < search->count; ++parameter) {
    SXL_TRY(add_parameter(search, line, parameter));
  }
  return SXL_OK;
}

static int32_t add_on_turn(struct search *search, sxl_elements *copy, const sxl_elements *line) {
  SXL_TRY(sxl_copy_contents(line, copy));
  SXL_TRY(sxl_hold_time(copy, search->compiled->use.turn));
  SXL_TRY(sxl_drives_collect(&search->drives, copy));
  return add_parameters(search, copy);
}

static int32_t search_line(struct search *search, sxl_elements *line) {
  SXL_CHECK(line->revision == search->compiled->revision, SXL_ERROR_BUSY,
            "another thread changed the line while its derivatives were taken");
  for (int64_t parameter = 0; parameter < search->count; ++parameter) {
    SXL_TRY(sxl_knobs_resolve(line, search->parameters[parameter], &search->nodes[parameter]));
  }
  if (!search->compiled->depends_on_turn) {
    return add_parameters(search, line);
  }
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_create(&copy));
  const int32_t status = add_on_turn(search, copy, line);
  sxl_drives_free(&search->drives);
  sxl_elements_release(copy);
  return status;
}

int32_t sxl_find_variations(const sxl_elements *line, const struct sxl_compiled_line *compiled,
                            int64_t count, const char *const *parameters, int32_t *nodes,
                            bool *is_exact, struct sxl_variations *variations) {
  struct search search = {.compiled = compiled,
                          .count = count,
                          .parameters = parameters,
                          .nodes = nodes,
                          .is_exact = is_exact,
                          .variations = variations};
  /* Resolving a parameter changes no value of the line. */
  sxl_elements_lock(line);
  return sxl_elements_unlock(line, search_line(&search, (sxl_elements *)line));
}

static int32_t search_together(struct search *search, const sxl_elements *line) {
  SXL_NEW(search->nodes, search->count);
  sxl_elements_lock(line);
  return sxl_elements_unlock(line, search_line(search, (sxl_elements *)line));
}

int32_t sxl_expand_variations(const sxl_elements *line, const struct sxl_compiled_line *compiled,
                              const struct sxl_monomials *knobs,
                              struct sxl_parameter_array parameters, double *shifts,
                              struct sxl_variations *variations) {
  struct search search = {.compiled = compiled,
                          .count = parameters.count,
                          .members = parameters,
                          .knobs = knobs,
                          .shifts = shifts,
                          .variations = variations};
  const char **names = NULL;
  SXL_NEW(names, search.count);
  for (int64_t i = 0; i < search.count; ++i) {
    names[i] = parameters.items[i].name;
  }
  search.parameters = names;
  const int32_t status = search_together(&search, line);
  free(search.nodes);
  free((void *)names);
  return status;
}
