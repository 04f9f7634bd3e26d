/* Reading and setting attributes by name. */
#include "base/arithmetic.h"
#include "lattice/knob_change.h"
#include "lattice/parameters.h"

enum form { AS_NUMBER, AS_ARRAY, AS_TEXT };

struct access {
  sxl_elements *elements;
  struct sxl_element *element;
  enum sxl_attribute_id id;
  int parameter;    /* Of a UserElement, if the attribute is one; otherwise -1. */
  bool keeps_shape; /* An array is given as many entries as it had. */
  struct sxl_backups backup;
};

/* Takes the lock, whatever the result: finish() releases it. */
static int32_t begin(struct access *access, const sxl_elements *elements, const char *name,
                     const char *attribute, enum form form) {
  static const enum form forms[] = {
      [KIND_REAL] = AS_NUMBER, [KIND_INTEGER] = AS_NUMBER, [KIND_FLAG] = AS_NUMBER,
      [KIND_ARRAY] = AS_ARRAY, [KIND_CHOICE] = AS_TEXT,    [KIND_NAME] = AS_TEXT,
      [KIND_TEXT] = AS_TEXT};
  static const char *const form_names[] = {"a number", "an array", "text"};
  *access = (struct access){(sxl_elements *)elements, NULL, ATTR_END, -1, false, {0}};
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

static int32_t begin_change(struct access *access, sxl_elements *elements, const char *name,
                            const char *attribute, enum form form) {
  SXL_TRY(begin(access, elements, name, attribute, form));
  return sxl_begin_edit(elements, access->element, &access->backup);
}

static int32_t finish_change(struct access *access, int32_t status) {
  if (access->backup.count > 0) {
    const bool is_named = access->parameter >= 0;
    const struct sxl_address edited = {access->element, is_named ? ATTR_PARAMETERS : access->id,
                                       is_named ? access->parameter : SXL_EVERY_ENTRY};
    const fenv_t callers = sxl_arithmetic_enter();
    status = sxl_end_edit(access->elements, edited, &access->backup, status);
    sxl_arithmetic_leave(&callers);
  }
  sxl_backups_free(&access->backup);
  if (status == SXL_OK) {
    sxl_note_change(access->elements, access->element, access->id, access->keeps_shape);
  }
  return finish(access, status);
}

SXL_EXPORT int32_t sxl_elements_set_number(sxl_elements *elements, const char *name,
                                           const char *attribute, double value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  struct access access;
  int32_t status = begin_change(&access, elements, name, attribute, AS_NUMBER);
  if (status == SXL_OK) {
    status = access.parameter >= 0
                 ? sxl_element_set_parameter(access.element, access.parameter, attribute, value)
                 : sxl_set_visible_number(access.element, access.id, value);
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
    *value = sxl_address_get((struct sxl_address){access.element, access.id, 0});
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
  int32_t status = begin_change(&access, elements, name, attribute, AS_ARRAY);
  if (status == SXL_OK) {
    access.keeps_shape = sxl_array(access.element, access.id).count == count;
    status = sxl_set_visible_array(access.element, access.id, (struct sxl_array){values, count});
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
    const struct sxl_array array = sxl_visible_array(access.element, access.id, computed);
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
  int32_t status = begin_change(&access, elements, name, attribute, AS_TEXT);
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
  *access = (struct access){elements, NULL, ATTR_END, -1, false, {0}};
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
