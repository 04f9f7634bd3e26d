#include "optics/range.h"

#include "lattice/parents.h"

static int32_t check_place(const char *name, struct sxl_optional_place given, int64_t limit,
                           const sxl_elements *line) {
  SXL_CHECK(!given.is_given || given.place < limit, SXL_ERROR_ARGUMENT,
            "%s is %" PRId64 ", but the line has %" PRId64 " elements", name, given.place,
            line->count);
  return SXL_OK;
}

/* The reference momentum at the entrance of a place. */
static double momentum_at(const sxl_elements *line, int64_t place) {
  double p0c = line->reference.p0c;
  for (int64_t before = 0; before < place; ++before) {
    const struct sxl_element *element = sxl_resolve(line->places[before]);
    if (element->type->id == TYPE_ReferenceEnergyChange) {
      p0c = sxl_number(element, ATTR_P0C);
    } else if (element->type->id == TYPE_ReferenceEnergyIncrease) {
      p0c += sxl_number(element, ATTR_DELTA_P0C);
    } else if (element->type->id == TYPE_LineSegmentMap) {
      const double gain = sxl_number(element, ATTR_ENERGY_REF_INCREMENT);
      const double energy = p0c / sxl_kinematics(0.0, p0c, sxl_kinematic_mass(line)).beta0;
      p0c = gain != 0.0 ? sqrt(p0c * p0c + gain * (2.0 * energy + gain)) : p0c;
    }
  }
  return p0c;
}

int32_t sxl_choose_range(struct sxl_passage *passage, const struct sxl_optics_request *request) {
  const int64_t places = passage->line->count;
  SXL_TRY(check_place("start", request->start, places, passage->line));
  SXL_TRY(check_place("end", request->end, places + 1, passage->line));
  const int64_t turns = request->num_turns > 1 ? request->num_turns : 1;
  if (places == 0) {
    return SXL_OK;
  }
  /* The end may be given as the row behind the last place. */
  const int64_t own_end = request->reverse ? 0 : places - 1;
  const int64_t start = request->start.is_given ? request->start.place : places - 1 - own_end;
  int64_t end = request->end.is_given && request->end.place < places ? request->end.place : own_end;
  if (!request->end.is_given && (!request->is_open || turns > 1)) {
    end = (start + (request->reverse ? 1 : places - 1)) % places;
  }
  passage->first = request->reverse ? end : start;
  passage->count = ((request->reverse ? start : end) - passage->first + places) % places + 1;
  SXL_CHECK(turns == 1 || passage->count == places, SXL_ERROR_ARGUMENT,
            "num_turns needs a whole turn, but the range has %" PRId64 " of %" PRId64 " places",
            passage->count, places);
  SXL_CHECK(passage->count <= SXL_MAX_PLACES / turns, SXL_ERROR_ARGUMENT,
            "%" PRId64 " turns of this line have more than %d places", turns, SXL_MAX_PLACES);
  passage->count *= turns;
  passage->p0c = momentum_at(passage->line, passage->first);
  return SXL_OK;
}

int32_t sxl_find_initial_row(const struct sxl_passage *passage,
                             const struct sxl_optics_request *request, int64_t *row) {
  const int64_t places = passage->line->count;
  const struct sxl_optional_place at = request->initial.at;
  SXL_TRY(check_place("init_at", at, places + 1, passage->line));
  if (!at.is_given || at.place == places) {
    *row = at.is_given != request->reverse ? passage->count : 0;
    return SXL_OK;
  }
  /* The entrance of the place behind the range is the range's end. */
  const int64_t offset = (at.place + request->reverse - passage->first + places) % places;
  *row = request->reverse && offset == 0 && passage->count >= places ? passage->count : offset;
  SXL_CHECK(*row <= passage->count, SXL_ERROR_ARGUMENT,
            "the initial values are at '%s', at index %" PRId64 ", which is outside the range",
            passage->line->places[at.place]->name, at.place);
  return SXL_OK;
}
