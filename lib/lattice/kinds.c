#include "lattice/kinds.h"

#include "lattice/at_attributes.h"

#include <math.h>
#include <string.h>

/* The orders of a magnet's field are compared at this distance from the axis, in metres. */
#define REFERENCE_RADIUS 0.01

/* The order, from 1 up, that gives the strongest field; or 0 if none gives any. */
static int64_t strongest_order(const struct sxl_element *magnet, enum sxl_attribute_id id) {
  const struct sxl_array polynomial = sxl_array(magnet, id);
  const int64_t highest = (int64_t)sxl_number(magnet, ATTR_AT_MAX_ORDER);
  int64_t strongest = 0;
  double most = 0.0;
  double power = 1.0;
  for (int64_t order = 1; order < polynomial.count && order <= highest; ++order) {
    const double field = fabs(polynomial.values[order]) * power;
    strongest = field > most ? order : strongest;
    most = fmax(most, field);
    power *= REFERENCE_RADIUS;
  }
  return strongest;
}

static const char *kind_of_magnet(const struct sxl_element *magnet) {
  static const char *const names[] = {"Multipole", "Quadrupole", "Sextupole", "Octupole"};
  if (sxl_at_reads(magnet, ATTR_AT_ANGLE) && sxl_number(magnet, ATTR_AT_ANGLE) != 0.0) {
    return "Bend";
  }
  if (!sxl_at_reads(magnet, ATTR_AT_MAX_ORDER)) {
    return "Quadrupole";
  }
  /* AT gives a quadrupole and a sextupole no more orders than they need, so MaxOrder names one
   * that is off. Any magnet may be padded to the third order. */
  const int64_t highest = (int64_t)sxl_number(magnet, ATTR_AT_MAX_ORDER);
  int64_t order = strongest_order(magnet, ATTR_AT_POLYNOM_B);
  order = order == 0 && highest < 3 ? highest : order;
  order = order == 0 ? strongest_order(magnet, ATTR_AT_POLYNOM_A) : order;
  return names[order <= 3 ? order : 0];
}

const char *sxl_kind_of(const struct sxl_element *element) {
  static const char *const names[AT_METHODS] = {[AT_Identity] = "Marker",
                                                [AT_Drift] = "Drift",
                                                [AT_ExactDrift] = "DriftExact",
                                                [AT_Corrector] = "Corrector",
                                                [AT_ThinMPole] = "Multipole",
                                                [AT_Matrix66] = "Matrix",
                                                [AT_Matrix66Rad] = "Matrix",
                                                [AT_MatrixTijk] = "Matrix",
                                                [AT_SolenoidLinear] = "Solenoid",
                                                [AT_WiggLinear] = "Wiggler",
                                                [AT_EnergyLoss] = "EnergyLoss",
                                                [AT_SimpleRadiation] = "EnergyLoss",
                                                [AT_QuantDiff] = "QuantumDiffusion",
                                                [AT_DeltaQ] = "Detuning",
                                                [AT_DeltaQRad] = "Detuning",
                                                [AT_CrabCavity] = "CrabCavity",
                                                [AT_VariableThinMPole] = "Exciter"};
  if (element->type->id != TYPE_ATElement) {
    return element->type->id == TYPE_ATCavity ? "Cavity" : element->type->name;
  }
  const char *name = names[sxl_choice(element, ATTR_AT_METHOD)];
  return name != NULL ? name : kind_of_magnet(element);
}

size_t sxl_family_length(const char *name) {
  size_t length = strlen(name);
  for (size_t i = length; i > 1 && strchr(":0123456789", name[i - 1]) != NULL; --i) {
    if (name[i - 1] == ':') {
      if (i == length) {
        break;
      }
      length = i - 1;
    }
  }
  return length;
}

bool sxl_is_of_family(const struct sxl_element *element, const char *family) {
  const size_t length = strlen(family);
  return strncmp(element->name, family, length) == 0 && sxl_family_length(element->name) == length;
}

void sxl_consider_element(struct sxl_near_names *near, const char *name) {
  sxl_consider_part(near, name, sxl_family_length(name));
  sxl_consider_name(near, name);
}

const struct sxl_element *sxl_family_member(const sxl_elements *elements, const char *family) {
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    if (sxl_is_of_family(elements->defined[i], family)) {
      return elements->defined[i];
    }
  }
  return NULL;
}
