#include "compiler/elements/lowering.h"

#include "compiler/elements/misalignment.h"
#include "compiler/elements/radiation.h"
#include "lattice/elements.h"
#include "lattice/parents.h"

static sxl_lowering *const lowerings[TYPE_COUNT] = {
#define TYPE(name, lowering, ...) sxl_lower_##lowering,
#include "lattice/types.def"
};

int32_t sxl_lower_nothing(struct sxl_emitter *out, const struct sxl_element *element) {
  (void)out;
  (void)element;
  return SXL_OK;
}

void sxl_enter_place(struct sxl_emitter *out, struct sxl_line_context line, int64_t place) {
  out->place = place;
  out->line = line.elements;
  out->users = line.users;
  out->position = line.positions[place];
  out->circumference = line.positions[line.elements->count];
  out->exact_drifts = line.elements->options[LINE_EXACT_DRIFTS] != 0.0;
}

static int32_t lower_resolved(struct sxl_emitter *out, const struct sxl_element *element) {
  SXL_TRY(sxl_prepare_radiation(out, element));
  struct sxl_misalignment misalignment;
  SXL_TRY(sxl_find_misalignment(element, &misalignment));
  sxl_emit_misalignment(out, &misalignment, SIDE_ENTRY);
  SXL_TRY(lowerings[element->type->id](out, element));
  sxl_emit_misalignment(out, &misalignment, SIDE_EXIT);
  return out->status;
}

int32_t sxl_lower(struct sxl_emitter *out, const struct sxl_element *element) {
  SXL_TRY(sxl_check_parent(element));
  element = sxl_resolve(element);
  return sxl_element_prefix_error(element, lower_resolved(out, element));
}
