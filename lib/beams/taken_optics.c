/* Gives an element the optics of a ring. It works on a copy, so a failure changes nothing. */
#include "beams/taken_optics.h"

#include "base/arithmetic.h"
#include "lattice/addresses.h"
#include "lattice/knobs.h"
#include "lattice/parents.h"
#include "optics/optics.h"

struct taker {
  sxl_elements *line;
  struct sxl_element *element;
  struct sxl_element copy;
  int64_t revision, place;
};

/* The kick stands for the whole ring, so a second would scatter the beam twice. */
static int32_t find_only_kick(struct taker *taker) {
  const sxl_elements *line = taker->line;
  taker->place = SXL_NONE;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    if (element == taker->element || (element->type->id == TYPE_IntrabeamScattering &&
                                      sxl_number(element, ATTR_SCATTERING_STRENGTH) != 0.0)) {
      SXL_CHECK(taker->place == SXL_NONE, SXL_ERROR_ARGUMENT,
                "one IntrabeamScattering stands for the whole ring, but the line has one at the "
                "indices %" PRId64 " and %" PRId64,
                taker->place, place);
      taker->place = place;
    }
  }
  SXL_CHECK(taker->place != SXL_NONE && sxl_resolve(line->places[taker->place]) == taker->element,
            SXL_ERROR_ARGUMENT, "'%s' needs a place in the line before it takes the optics",
            taker->element->name);
  return SXL_OK;
}

static int32_t copy_element(struct taker *taker, const char *name, struct sxl_reference ring) {
  SXL_TRY(sxl_element_find(taker->line, name, &taker->element));
  const struct sxl_type *type = taker->element->type;
  SXL_CHECK(type->id == TYPE_LineSegmentMap || type->id == TYPE_IntrabeamScattering,
            SXL_ERROR_ARGUMENT,
            "'%s' is a %s, but only a LineSegmentMap or an IntrabeamScattering takes optics", name,
            type->name);
  const struct sxl_reference own = taker->line->reference;
  SXL_CHECK(own.p0c == ring.p0c && own.mass0 == ring.mass0 && own.q0 == ring.q0, SXL_ERROR_ARGUMENT,
            "the line has p0c %.17g, mass0 %.17g and q0 %g, but the ring has %.17g, %.17g and %g",
            own.p0c, own.mass0, own.q0, ring.p0c, ring.mass0, ring.q0);
  SXL_TRY(type->id == TYPE_IntrabeamScattering ? find_only_kick(taker) : SXL_OK);
  taker->revision = taker->line->revision;
  taker->copy.type = type;
  return sxl_element_copy(taker->element, &taker->copy);
}

static int32_t replace_element(struct taker *taker) {
  SXL_CHECK(taker->line->revision == taker->revision, SXL_ERROR_BUSY,
            "the line changed while the optics were computed");
  sxl_element_take_values(taker->element, &taker->copy);
  taker->copy = (struct sxl_element){0};
  sxl_note_change(taker->line, taker->element, ATTR_RING_OPTICS, false);
  taker->line->layout_revision = taker->line->revision;
  return sxl_knobs_reconcile(taker->line);
}

static int32_t take(struct taker *taker, const char *name, struct sxl_optics_order order) {
  struct sxl_optics_request *request = &order.request;
  SXL_CHECK(!request->is_open && request->num_turns <= 1, SXL_ERROR_ARGUMENT,
            "an element takes the periodic optics of one turn, with no initial values");
  request->only_orbit = request->chromatic_functions = request->radiation_integrals = false;
  request->beam_sizes = false;
  struct sxl_reference ring;
  SXL_TRY(sxl_elements_get_reference(order.line, &ring.p0c, &ring.mass0, &ring.q0));
  sxl_elements_lock(taker->line);
  SXL_TRY(sxl_elements_unlock(taker->line, copy_element(taker, name, ring)));
  SXL_TRY(taker->copy.type->id == TYPE_LineSegmentMap
              ? sxl_make_one_turn_map(taker->line, order, &taker->copy)
              : sxl_prepare_scattering(taker->line, taker->place, order, &taker->copy));
  sxl_elements_lock(taker->line);
  return sxl_elements_unlock(taker->line, replace_element(taker));
}

SXL_EXPORT int32_t sxl_elements_take_optics(sxl_elements *elements, const char *name,
                                            const sxl_optics *optics) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  struct taker taker = {.line = elements};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = take(&taker, name, order);
  sxl_arithmetic_leave(&callers);
  sxl_element_clear(&taker.copy);
  return status;
}
