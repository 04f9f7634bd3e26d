#include "io/xsuite/document.h"

#include "base/text.h"
#include "io/xsuite/json_syntax.h"

#include <stdlib.h>
#include <string.h>

static int32_t pick_line(struct sxl_document *document, json_object *lines, const char *name) {
  const int count = json_object_object_length(lines);
  struct sxl_text known = {0};
  document->line = NULL;
  json_object_object_foreach (lines, key, line) {
    if (name != NULL ? line == sxl_json_get(lines, name) : count == 1) {
      document->line = line;
    }
    sxl_text_list(&known, key);
  }
  if (document->line != NULL) {
    free(known.data);
    return SXL_OK;
  }
  if (name == NULL) {
    return SXL_FAIL_WITH(&known, SXL_ERROR_ARGUMENT,
                         "it holds %d lines, so one must be picked: ", count);
  }
  return SXL_FAIL_WITH(&known, SXL_ERROR_NOT_FOUND, "it has no line '%s'; its lines are ", name);
}

static int32_t check_names(const struct sxl_document *document) {
  SXL_CHECK(!sxl_json_is_text(sxl_json_get(document->line, "mode"), "compose"),
            SXL_ERROR_UNSUPPORTED,
            "the line is still being composed; call end_compose() in Xsuite before saving it");
  SXL_CHECK(document->names != NULL, SXL_ERROR_FORMAT,
            "it is not an Xsuite line: it has no list of element_names");
  for (size_t i = 0; i < json_object_array_length(document->names); ++i) {
    json_object *name = json_object_array_get_idx(document->names, i);
    SXL_CHECK(json_object_is_type(name, json_type_string) &&
                  strlen(json_object_get_string(name)) == (size_t)json_object_get_string_len(name),
              SXL_ERROR_FORMAT, "element_names[%zu] is not a name", i);
  }
  return SXL_OK;
}

/* Older files list the elements beside their names. */
static int32_t key_by_name(struct sxl_document *document, json_object *list) {
  const size_t count = json_object_array_length(list);
  SXL_CHECK(count == json_object_array_length(document->names), SXL_ERROR_FORMAT,
            "it lists %zu elements, but %zu element_names", count,
            json_object_array_length(document->names));
  json_object_get(list);
  int32_t status = sxl_json_branch(document->environment, "elements", &document->elements);
  for (size_t i = 0; status == SXL_OK && i < count; ++i) {
    json_object *element = json_object_array_get_idx(list, i);
    const char *name = json_object_get_string(json_object_array_get_idx(document->names, i));
    json_object *earlier = sxl_json_get(document->elements, name);
    if (earlier != NULL && element != NULL && !json_object_equal(earlier, element)) {
      status = SXL_FAIL(
          SXL_ERROR_FORMAT,
          "it is ambiguous: elements[%zu] differs from an earlier one of the name '%s'", i, name);
    } else if (element != NULL) {
      status = sxl_json_set(document->elements, name, json_object_get(element));
    }
  }
  json_object_put(list);
  return status;
}

int32_t sxl_document_open(const char *text, const char *line, struct sxl_document *document) {
  *document = (struct sxl_document){0};
  SXL_TRY(sxl_json_parse(text, &document->root));
  json_object *wrapped = sxl_json_get_typed(document->root, "line", json_type_object);
  document->line = document->environment = wrapped != NULL ? wrapped : document->root;
  if (wrapped != NULL) {
    document->wrapped_particle = sxl_json_get_typed(document->root, "particle", json_type_object);
  }
  json_object *lines = sxl_json_get_typed(document->environment, "lines", json_type_object);
  if (lines != NULL) {
    SXL_TRY(pick_line(document, lines, line));
  }
  SXL_CHECK(lines != NULL || line == NULL, SXL_ERROR_NOT_FOUND,
            "it has no line '%s': it holds a single line, without a name", line);
  document->names = sxl_json_get_typed(document->line, "element_names", json_type_array);
  SXL_TRY(check_names(document));
  json_object *elements = sxl_json_get(document->environment, "elements");
  if (json_object_is_type(elements, json_type_array)) {
    return key_by_name(document, elements);
  }
  SXL_CHECK(json_object_is_type(elements, json_type_object), SXL_ERROR_FORMAT,
            "it is not an Xsuite line: it has no elements");
  document->elements = elements;
  return SXL_OK;
}

json_object *sxl_document_reference(const struct sxl_document *document) {
  if (document->wrapped_particle != NULL) {
    return document->wrapped_particle;
  }
  json_object *reference = sxl_json_get(document->line, "particle_ref");
  if (reference == NULL) {
    reference = sxl_json_get(document->environment, "particle_ref");
  }
  if (json_object_is_type(reference, json_type_string)) {
    const char *holder = document->line == document->environment ? "env_particles" : "particles";
    reference = sxl_json_get(sxl_json_get(document->environment, holder),
                             json_object_get_string(reference));
  }
  return json_object_is_type(reference, json_type_object) ? reference : NULL;
}
