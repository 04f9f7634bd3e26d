#include "analysis/standstill.h"

#include "elements/drives.h"
#include "elements/geometry.h"

static int32_t stop_program(sxl_elements *line, int64_t turn) {
  double circumference = 0.0;
  for (int64_t place = 0; place < line->count; ++place) {
    circumference += sxl_element_length(line->places[place]);
  }
  double zeta_shift = 0.0;
  SXL_TRY(sxl_energy_program_on(&line->program, circumference, turn, &line->reference.p0c,
                                &zeta_shift));
  sxl_energy_program_free(&line->program);
  return SXL_OK;
}

int32_t sxl_hold_still(sxl_elements *line, int64_t turn) {
  SXL_TRY(line->program.count > 0 ? stop_program(line, turn) : SXL_OK);
  SXL_TRY(sxl_drives_freeze(line, turn));
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    if (element->type->id == TYPE_Exciter) {
      SXL_TRY(sxl_element_set_array(element, ATTR_WAVEFORM, (struct sxl_array){NULL, 0}));
    } else if (element->type->id == TYPE_ACDipole) {
      SXL_TRY(sxl_element_set_number(element, ATTR_VOLT, 0.0));
    }
  }
  return SXL_OK;
}
