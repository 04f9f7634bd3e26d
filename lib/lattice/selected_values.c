/* Reads and sets one attribute of many elements. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "lattice/assignments.h"
#include "lattice/knobs.h"
#include "lattice/selection.h"

/* Exactly one of `read`, `values` and `text` is given. */
struct request {
  const char *attribute;
  int64_t count;
  double *read;
  const double *values;
  const char *text;
};

struct work {
  struct sxl_selection selection;
  int32_t *nodes;
  double *values;
};

static int32_t find_address(const sxl_elements *line, struct sxl_element *element,
                            const char *attribute, struct sxl_address *address) {
  return sxl_element_prefix_error(element, sxl_address_parse(line, element, attribute, address));
}

static int32_t read_values(const sxl_elements *line, const struct work *work,
                           const struct request *request) {
  for (int64_t i = 0; i < work->selection.count; ++i) {
    struct sxl_address address;
    SXL_TRY(find_address(line, work->selection.elements[i], request->attribute, &address));
    work->values[i] = sxl_address_get(address);
  }
  for (int64_t i = 0; i < work->selection.count; ++i) {
    request->read[i] = work->values[i];
  }
  return SXL_OK;
}

/* The first round checks the choice and reserves its memory, so that the second cannot fail. */
static int32_t set_choices(sxl_elements *line, const struct sxl_selection *selection,
                           const struct request *request) {
  for (int round = 0; round < 2; ++round) {
    for (int64_t i = 0; i < selection->count; ++i) {
      struct sxl_element *element = selection->elements[i];
      enum sxl_attribute_id id = ATTR_END;
      int code = 0;
      SXL_TRY(sxl_element_prefix_error(element,
                                       sxl_attribute_find(element->type, request->attribute, &id)));
      SXL_CHECK(sxl_attributes[id].kind == KIND_CHOICE, SXL_ERROR_ARGUMENT,
                "the %s of '%s' is not a choice", request->attribute, element->name);
      SXL_TRY(sxl_element_prefix_error(element, sxl_choice_find(id, request->text, &code)));
      SXL_TRY(round == 0 ? sxl_element_reserve(element, 1)
                         : sxl_element_set_number(element, id, code));
      if (round > 0) {
        sxl_note_change(line, element, id, true);
      }
    }
  }
  return SXL_OK;
}

static int32_t carry_out(sxl_elements *line, const sxl_table *table, const struct request *request,
                         struct work *work) {
  SXL_TRY(sxl_read_selection(line, table, &work->selection));
  const int64_t count = work->selection.count;
  SXL_CHECK(request->text != NULL || request->count == count ||
                (request->values != NULL && request->count == 1),
            SXL_ERROR_ARGUMENT, "there are %" PRId64 " values for %" PRId64 " elements",
            request->count, count);
  SXL_NEW(work->values, count);
  if (request->read != NULL) {
    return read_values(line, work, request);
  }
  if (request->text != NULL && count > 0) {
    const struct sxl_type *type = work->selection.elements[0]->type;
    if (sxl_attributes[sxl_attribute_named(type, request->attribute)].kind == KIND_CHOICE) {
      return set_choices(line, &work->selection, request);
    }
  }
  SXL_NEW(work->nodes, count);
  for (int64_t i = 0; i < count; ++i) {
    struct sxl_address address;
    SXL_TRY(find_address(line, work->selection.elements[i], request->attribute, &address));
    SXL_TRY(sxl_knobs_resolve_address(line, address, &work->nodes[i]));
    work->values[i] = request->values != NULL ? request->values[i % request->count] : 0.0;
  }
  return request->text != NULL ? sxl_assign_to_nodes(line, count, work->nodes, request->text)
                               : sxl_knobs_set(line, count, work->nodes, work->values);
}

static int32_t serve(const sxl_elements *line, const sxl_table *table, struct request request) {
  struct work work = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(line);
  const int32_t status = carry_out((sxl_elements *)line, table, &request, &work);
  sxl_arithmetic_leave(&callers);
  sxl_selection_free(&work.selection);
  free(work.nodes);
  free(work.values);
  return sxl_elements_unlock(line, status);
}

SXL_EXPORT int32_t sxl_elements_get_selected(const sxl_elements *elements,
                                             const sxl_table *selection, const char *attribute,
                                             int64_t count, double *values) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(attribute);
  SXL_CHECK_POINTER(values);
  return serve(elements, selection,
               (struct request){.attribute = attribute, .count = count, .read = values});
}

SXL_EXPORT int32_t sxl_elements_set_selected(sxl_elements *elements, const sxl_table *selection,
                                             const char *attribute, int64_t count,
                                             const double *values) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(attribute);
  SXL_CHECK_POINTER(values);
  return serve(elements, selection,
               (struct request){.attribute = attribute, .count = count, .values = values});
}

SXL_EXPORT int32_t sxl_elements_set_selected_text(sxl_elements *elements,
                                                  const sxl_table *selection, const char *attribute,
                                                  const char *text) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(attribute);
  SXL_CHECK_POINTER(text);
  return serve(elements, selection, (struct request){.attribute = attribute, .text = text});
}
