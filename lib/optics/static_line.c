#include "optics/static_line.h"

#include "lattice/drives.h"
#include "lattice/geometry.h"

static int32_t stop_program(sxl_elements *line, int64_t turn) {
  const double circumference = sxl_line_length(line);
  double zeta_shift = 0.0;
  SXL_TRY(sxl_energy_program_on(&line->program, circumference, turn, &line->reference.p0c,
                                &zeta_shift));
  sxl_energy_program_free(&line->program);
  return SXL_OK;
}

static int32_t stop_at_signals(struct sxl_element *element) {
  if (sxl_choice(element, ATTR_AT_METHOD) == AT_VariableThinMPole) {
    return sxl_element_set_number(element, ATTR_AT_METHOD, AT_Identity);
  }
  if (sxl_choice(element, ATTR_AT_METHOD) == AT_CrabCavity) {
    SXL_TRY(sxl_element_set_number(element, ATTR_AT_SIG_PHI, 0.0));
    SXL_TRY(sxl_element_set_number(element, ATTR_AT_SIG_VV, 0.0));
  }
  return SXL_OK;
}

int32_t sxl_stop_excitation(struct sxl_element *element) {
  switch (element->type->id) {
  case TYPE_Exciter:
    return sxl_element_set_array(element, ATTR_WAVEFORM, (struct sxl_array){NULL, 0});
  case TYPE_ACDipole:
    return sxl_element_set_number(element, ATTR_VOLT, 0.0);
  case TYPE_ATElement:
    return stop_at_signals(element);
  default:
    return SXL_OK;
  }
}

static void remove_exciting_drives(sxl_elements *line) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    if (element->type->id == TYPE_Drive && sxl_number(element, ATTR_DRIVE_EXCITES) != 0.0) {
      sxl_element_make_marker(element);
    }
  }
}

int32_t sxl_make_static(sxl_elements *line, int64_t turn) {
  remove_exciting_drives(line);
  SXL_TRY(sxl_hold_time(line, turn));
  SXL_TRY(line->program.count > 0 ? stop_program(line, turn) : SXL_OK);
  SXL_TRY(sxl_drives_freeze(line, turn));
  for (int64_t i = 0; i < line->defined_count; ++i) {
    SXL_TRY(sxl_stop_excitation(line->defined[i]));
  }
  return SXL_OK;
}

bool sxl_depends_on_turn(const sxl_elements *line) {
  bool depends = line->program.count > 0 || sxl_follows_time(line);
  for (int64_t i = 0; i < line->defined_count; ++i) {
    depends |= line->defined[i]->type->id == TYPE_Drive;
  }
  return depends;
}

static int32_t momentum_on(const sxl_elements *line, int64_t turn, double *p0c) {
  sxl_elements *copy = NULL;
  SXL_TRY(sxl_elements_copy(line, &copy));
  const int32_t status = sxl_drives_freeze(copy, turn);
  *p0c = copy->reference.p0c;
  sxl_elements_release(copy);
  return status;
}

static bool has_driven_momentum(const sxl_elements *line) {
  bool drives = false;
  bool changes = false;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    drives |= line->defined[i]->type->id == TYPE_Drive;
    changes |= sxl_type_has(line->defined[i]->type, ATTR_P0C);
  }
  return drives && changes;
}

int32_t sxl_find_ramp(const sxl_elements *line, int64_t turn, struct sxl_ramp *ramp) {
  double p0c[2] = {1.0, 1.0};
  *ramp = (struct sxl_ramp){0};
  if (line->program.count > 0) {
    const double length = sxl_line_length(line);
    SXL_TRY(sxl_energy_program_on(&line->program, length, turn, &p0c[0], &ramp->zeta));
    p0c[1] = sxl_energy_program_at(&line->program, (double)(turn + 1) * length);
  } else if (has_driven_momentum(line)) {
    SXL_TRY(momentum_on(line, turn, &p0c[0]));
    SXL_TRY(momentum_on(line, turn + 1, &p0c[1]));
  }
  ramp->delta = p0c[1] != 0.0 ? (p0c[0] - p0c[1]) / p0c[1] : 0.0;
  return SXL_OK;
}
