/* Reading and setting attributes by name. */
#include "base/arithmetic.h"
#include "lattice/at_aliases.h"
#include "lattice/at_attributes.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"
#include "lattice/parameters.h"

enum form { AS_NUMBER, AS_ARRAY, AS_TEXT };

struct access {
  sxl_elements *elements;
  struct sxl_element *element;
  enum sxl_attribute_id id;
  int parameter;    /* Of a UserElement, if the attribute is one; otherwise -1. */
  bool keeps_shape; /* An array is given as many entries as it had. */
};

/* Takes the lock, whatever the result: finish() releases it. */
static int32_t begin(struct access *access, const sxl_elements *elements, const char *name,
                     const char *attribute, enum form form) {
  static const enum form forms[] = {
      [KIND_REAL] = AS_NUMBER, [KIND_INTEGER] = AS_NUMBER, [KIND_FLAG] = AS_NUMBER,
      [KIND_ARRAY] = AS_ARRAY, [KIND_CHOICE] = AS_TEXT,    [KIND_NAME] = AS_TEXT,
      [KIND_TEXT] = AS_TEXT};
  static const char *const form_names[] = {"a number", "an array", "text"};
  *access = (struct access){(sxl_elements *)elements, NULL, ATTR_END, -1, false};
  sxl_elements_lock(elements);
  SXL_CHECK(name != NULL && attribute != NULL, SXL_ERROR_ARGUMENT,
            "the name of the element or of its attribute is NULL");
  SXL_TRY(sxl_element_find(elements, name, &access->element));
  access->parameter = sxl_parameter_named(access->element, attribute);
  if (access->parameter < 0) {
    SXL_TRY(sxl_attribute_find(access->element->type, attribute, &access->id));
  }
  const enum form actual =
      access->parameter >= 0 ? AS_NUMBER : forms[sxl_attributes[access->id].kind];
  SXL_CHECK(actual == form, SXL_ERROR_ARGUMENT, "%s is %s, not %s", attribute, form_names[actual],
            form_names[form]);
  return SXL_OK;
}

static int32_t finish(const struct access *access, int32_t status) {
  if (access->element != NULL) {
    sxl_element_prefix_error(access->element, status);
  }
  return sxl_elements_unlock(access->elements, status);
}

static int32_t finish_change(const struct access *access, int32_t status) {
  if (status == SXL_OK) {
    const int64_t revision = access->element->revision = ++access->elements->revision;
    const bool shared = access->element->type->traits & SHARED;
    const bool is_signal = access->id >= ATTR_AT_FUNC_B && access->id <= ATTR_AT_TIMES_A;
    if (shared || is_signal || access->id == ATTR_TABLE || access->id == ATTR_WAVEFORM) {
      access->element->table_revision = revision;
    }
    /* Edges follow the radiation of the magnets beside them. */
    if ((shared && !access->keeps_shape) || access->id == ATTR_RADIATION_FLAG) {
      access->elements->layout_revision = revision;
    }
  }
  return finish(access, status);
}

static int32_t set_number(struct sxl_element *element, enum sxl_attribute_id id, double value) {
  if (sxl_is_at_alias(id)) {
    const fenv_t callers = sxl_arithmetic_enter();
    const int32_t status = sxl_set_at_alias_number(element, id, value);
    sxl_arithmetic_leave(&callers);
    return status;
  }
  if (sxl_is_at_gradient(element, id)) {
    SXL_TRY(sxl_check_range("K", value, -1e60, 1e60, false));
    SXL_TRY(sxl_admit_at_order(element, ATTR_AT_POLYNOM_B, 1));
    return sxl_element_set_entry(element, ATTR_AT_POLYNOM_B, 1, value);
  }
  SXL_TRY(value != sxl_number(element, id) ? sxl_check_at_reads(element, id) : SXL_OK);
  return sxl_element_set_number(element, id, value);
}

static double number_of(const struct sxl_element *element, enum sxl_attribute_id id) {
  if (sxl_is_at_alias(id)) {
    return sxl_at_alias_number(element, id);
  }
  if (sxl_is_at_gradient(element, id)) {
    return sxl_entry(sxl_array(element, ATTR_AT_POLYNOM_B), 1);
  }
  return id == ATTR_K0 ? sxl_dipole_strength(element) : sxl_number(element, id);
}

static int32_t set_array(struct sxl_element *element, enum sxl_attribute_id id,
                         struct sxl_array array) {
  if (sxl_is_at_alias(id)) {
    const fenv_t callers = sxl_arithmetic_enter();
    const int32_t status = sxl_set_at_alias_array(element, id, array);
    sxl_arithmetic_leave(&callers);
    return status;
  }
  const bool may_be_idle =
      element->type->id == TYPE_ATElement && array.count <= sxl_attributes[id].longest;
  for (int64_t i = 0; may_be_idle && i < array.count; ++i) {
    if (array.values[i] != sxl_entry(sxl_array(element, id), i)) {
      SXL_TRY(sxl_check_at_reads(element, id));
      SXL_TRY(array.values[i] != 0.0 ? sxl_admit_at_order(element, id, i) : SXL_OK);
    }
  }
  return sxl_element_set_array(element, id, array);
}

SXL_EXPORT int32_t sxl_elements_set_number(sxl_elements *elements, const char *name,
                                           const char *attribute, double value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  struct access access;
  int32_t status = begin(&access, elements, name, attribute, AS_NUMBER);
  if (status == SXL_OK) {
    status = access.parameter >= 0
                 ? sxl_element_set_parameter(access.element, access.parameter, attribute, value)
                 : set_number(access.element, access.id, value);
  }
  return finish_change(&access, status);
}

SXL_EXPORT int32_t sxl_elements_get_number(const sxl_elements *elements, const char *name,
                                           const char *attribute, double *value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(value);
  struct access access;
  const int32_t status = begin(&access, elements, name, attribute, AS_NUMBER);
  if (status == SXL_OK && access.parameter >= 0) {
    *value = sxl_entry(sxl_array(access.element, ATTR_PARAMETERS), access.parameter);
  } else if (status == SXL_OK) {
    const fenv_t callers = sxl_arithmetic_enter();
    *value = number_of(access.element, access.id);
    sxl_arithmetic_leave(&callers);
  }
  return finish(&access, status);
}

SXL_EXPORT int32_t sxl_elements_set_array(sxl_elements *elements, const char *name,
                                          const char *attribute, int64_t count,
                                          const double *values) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  if (count > 0) {
    SXL_CHECK_POINTER(values);
  }
  struct access access;
  int32_t status = begin(&access, elements, name, attribute, AS_ARRAY);
  if (status == SXL_OK) {
    access.keeps_shape = sxl_array(access.element, access.id).count == count;
    status = set_array(access.element, access.id, (struct sxl_array){values, count});
  }
  return finish_change(&access, status);
}

SXL_EXPORT int32_t sxl_elements_get_array(const sxl_elements *elements, const char *name,
                                          const char *attribute, int64_t capacity, double *values,
                                          int64_t *count) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(count);
  SXL_CHECK(capacity >= 0, SXL_ERROR_ARGUMENT, "the capacity %" PRId64 " is negative", capacity);
  if (capacity > 0) {
    SXL_CHECK_POINTER(values);
  }
  struct access access;
  const int32_t status = begin(&access, elements, name, attribute, AS_ARRAY);
  if (status == SXL_OK) {
    double computed[SXL_MAX_TERMS];
    const fenv_t callers = sxl_arithmetic_enter();
    const struct sxl_array array = sxl_is_at_alias(access.id)
                                       ? sxl_at_alias_array(access.element, access.id, computed)
                                       : sxl_array(access.element, access.id);
    sxl_arithmetic_leave(&callers);
    for (int64_t i = 0; i < array.count && i < capacity; ++i) {
      values[i] = array.values[i];
    }
    *count = array.count;
  }
  return finish(&access, status);
}

int32_t sxl_set_from_text(const sxl_elements *elements, struct sxl_element *element,
                          enum sxl_attribute_id id, const char *text) {
  if (sxl_attributes[id].kind == KIND_NAME) {
    struct sxl_element *target = NULL;
    SXL_TRY(sxl_element_find(elements, text, &target));
    return sxl_element_set_link(element, id, target);
  }
  if (sxl_attributes[id].kind == KIND_TEXT) {
    return sxl_element_set_text(element, id, text);
  }
  int code = 0;
  SXL_TRY(sxl_choice_find(id, text, &code));
  return sxl_element_set_number(element, id, code);
}

SXL_EXPORT int32_t sxl_elements_set_text(sxl_elements *elements, const char *name,
                                         const char *attribute, const char *text) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(text);
  struct access access;
  int32_t status = begin(&access, elements, name, attribute, AS_TEXT);
  if (status == SXL_OK) {
    status = sxl_set_from_text(elements, access.element, access.id, text);
  }
  if (status == SXL_OK && sxl_attributes[access.id].kind == KIND_NAME) {
    elements->layout_revision = ++elements->revision;
  }
  return finish_change(&access, status);
}

SXL_EXPORT int32_t sxl_elements_get_text(const sxl_elements *elements, const char *name,
                                         const char *attribute, const char **text) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(text);
  struct access access;
  const int32_t status = begin(&access, elements, name, attribute, AS_TEXT);
  if (status == SXL_OK && sxl_attributes[access.id].kind == KIND_NAME) {
    const struct sxl_element *target = sxl_linked(access.element, access.id);
    *text = target != NULL ? target->name : "";
  } else if (status == SXL_OK && sxl_attributes[access.id].kind == KIND_TEXT) {
    *text = sxl_text_of(access.element, access.id);
  } else if (status == SXL_OK) {
    *text = sxl_choice_name(access.id, sxl_number(access.element, access.id));
  }
  return finish(&access, status);
}

/* Takes the lock, as begin() does. */
static int32_t begin_binding(struct access *access, sxl_elements *elements, const char *name,
                             enum sxl_type_id type, void *user) {
  *access = (struct access){elements, NULL, ATTR_END, -1, false};
  sxl_elements_lock(elements);
  SXL_TRY(sxl_element_find(elements, name, &access->element));
  SXL_CHECK(access->element->type->id == type, SXL_ERROR_ARGUMENT, "only a %s takes this function",
            type == TYPE_Callback ? "Callback" : "UserElement");
  access->element->user = user;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_set_function(sxl_elements *elements, const char *name,
                                             sxl_element_function function, void *user) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  struct access access;
  const int32_t status = begin_binding(&access, elements, name, TYPE_UserElement, user);
  if (status == SXL_OK) {
    access.element->function = function;
  }
  return finish_change(&access, status);
}

SXL_EXPORT int32_t sxl_elements_set_callback(sxl_elements *elements, const char *name,
                                             sxl_element_callback callback, void *user) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  struct access access;
  const int32_t status = begin_binding(&access, elements, name, TYPE_Callback, user);
  if (status == SXL_OK) {
    access.element->callback = callback;
  }
  return finish_change(&access, status);
}
