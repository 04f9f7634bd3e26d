/* Copies a whole buffer. */
#include "base/memory.h"
#include "lattice/elements.h"

static int32_t copy_values(const struct sxl_element *from, const sxl_elements *buffer,
                           struct sxl_element *to) {
  SXL_TRY(sxl_element_copy(from, to));
  for (int64_t i = 0; i < from->value_count; ++i) {
    if (from->values[i].element != NULL) {
      to->values[i].element = sxl_element_named(buffer, from->values[i].element->name);
      ++to->values[i].element->uses;
    }
  }
  return SXL_OK;
}

static int32_t copy_text(const char *from, char **to) {
  *to = from != NULL ? sxl_duplicate(from) : NULL;
  return from != NULL && *to == NULL ? SXL_ERROR_MEMORY : SXL_OK;
}

int32_t sxl_copy_contents(const sxl_elements *from, sxl_elements *to) {
  for (int64_t i = 0; i < from->defined_count; ++i) {
    struct sxl_element *element = NULL;
    SXL_TRY(sxl_element_define(to, from->defined[i]->type, from->defined[i]->name, &element));
  }
  for (int64_t i = 0; i < from->defined_count; ++i) {
    SXL_TRY(copy_values(from->defined[i], to, to->defined[i]));
  }
  for (int64_t i = 0; i < from->count; ++i) {
    SXL_TRY(sxl_reserve_place(to, i));
    sxl_place(to, i, sxl_element_named(to, from->places[i]->name));
  }
  to->reference = from->reference;
  to->reference_edited = from->reference_edited;
  to->presets = from->presets;
  for (int option = 0; option < LINE_OPTIONS; ++option) {
    to->options[option] = from->options[option];
  }
  SXL_TRY(sxl_energy_program_copy(&from->program, &to->program));
  SXL_TRY(sxl_knobs_share(&from->knobs, &to->knobs));
  SXL_TRY(copy_text(from->json, &to->json));
  return copy_text(from->json_line, &to->json_line);
}

SXL_EXPORT int32_t sxl_elements_copy(const sxl_elements *elements, sxl_elements **copy) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(copy);
  sxl_elements *created = NULL;
  SXL_TRY(sxl_elements_create(&created));
  sxl_elements_lock(elements);
  const int32_t status = sxl_elements_unlock(elements, sxl_copy_contents(elements, created));
  SXL_TRY(sxl_release_if_failed(created, status));
  *copy = created;
  return SXL_OK;
}
