/* Reverses a line. */
#include "base/memory.h"
#include "base/text.h"
#include "geometry/reversal_rules.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <math.h>

enum { MOST_LISTED = 10 };

/* Where an element stands, by itself or in slices. */
struct span {
  double entrance, exit; /* Of its first part, and of its last. */
  double p0c;            /* The reference's momentum before it. */
  int64_t places;
  bool is_in_line;
};

static double find_spans(const sxl_elements *line, struct span *spans) {
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    spans[cursor.element->number].is_in_line = true;
  }
  double s = 0.0;
  double p0c = line->reference.p0c;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = line->places[place];
    struct span *span = &spans[sxl_whole(element)->number];
    span->entrance = span->places++ == 0 ? s : span->entrance;
    span->p0c = p0c;
    span->exit = s += sxl_element_length(element);
    p0c = sxl_momentum_after(element, p0c);
  }
  return p0c;
}

static int32_t check_elements(const sxl_elements *line, const struct span *spans, bool retrace) {
  SXL_CHECK(!retrace || !sxl_radiates(line), SXL_ERROR_UNSUPPORTED,
            "a particle that radiates cannot retrace its path: switch the radiation off");
  SXL_CHECK(!retrace || line->program.count == 0, SXL_ERROR_UNSUPPORTED,
            "a particle cannot retrace its path through an energy program");
  struct sxl_text names = {0};
  int64_t count = 0;
  for (int64_t i = 0; i < line->defined_count; ++i) {
    const struct sxl_element *element = line->defined[i];
    if (spans[i].is_in_line && !sxl_is_reversible(element, retrace) && count++ < MOST_LISTED) {
      sxl_text_append(&names, "%s'%s' (%s)", count > 1 ? ", " : "", element->name,
                      element->type->id == TYPE_ATElement
                          ? sxl_choice_name(ATTR_AT_METHOD, sxl_number(element, ATTR_AT_METHOD))
                          : element->type->name);
    }
  }
  if (count > MOST_LISTED) {
    sxl_text_append(&names, " and %" PRId64 " more", count - MOST_LISTED);
  }
  return count == 0 ? SXL_OK
                    : SXL_FAIL_WITH(&names, SXL_ERROR_UNSUPPORTED,
                                    "these cannot be %s: ", retrace ? "retraced" : "reversed");
}

/* With absolute_time a wave has the phase phi + k s. The mirror image keeps that sum, and retracing
 * negates it. */
static int32_t reverse_waves(struct sxl_derived_line *derived, struct sxl_element *element,
                             const struct span *span, double length, bool retrace) {
  if (retrace) {
    return sxl_advance_waves(derived, element, -1.0, -length);
  }
  if (sxl_number(element, ATTR_ABSOLUTE_TIME) == 0.0) {
    return SXL_OK;
  }
  const double own = sxl_element_length(element);
  SXL_CHECK(span->places == 1 || fabs(span->exit - span->entrance - own) <= 1e-9 * length,
            SXL_ERROR_UNSUPPORTED,
            "it has absolute_time and several places, each of which would need its own phase");
  return sxl_advance_waves(derived, element, 1.0, span->entrance + span->exit - length);
}

static int32_t reverse_in_line(struct sxl_derived_line *derived, struct sxl_element *element,
                               const struct span *span, double length, bool retrace) {
  SXL_CHECK(retrace || sxl_number(element, ATTR_DELTA_TAPER) == 0.0, SXL_ERROR_UNSUPPORTED,
            "its taper fits only this direction: switch the taper off, and on again afterwards");
  if (element->type->id == TYPE_ReferenceEnergyChange) {
    SXL_CHECK(retrace && span->places == 1 && derived->line->reference.p0c != 0.0,
              SXL_ERROR_UNSUPPORTED,
              "it can only be retraced, from one place in a line with a reference particle");
    SXL_TRY(sxl_element_set_number(element, ATTR_P0C, span->p0c));
  }
  SXL_TRY(reverse_waves(derived, element, span, length, retrace));
  return sxl_reverse_element(derived, element, retrace);
}

static int32_t reverse_with(struct sxl_derived_line *derived, struct span *spans, bool retrace) {
  sxl_elements *line = derived->line;
  const double final_p0c = find_spans(line, spans);
  const double length = sxl_line_length(line);
  SXL_TRY(check_elements(line, spans, retrace));
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    if (spans[i].is_in_line) {
      SXL_TRY(sxl_element_prefix_error(
          element, reverse_in_line(derived, element, &spans[i], length, retrace)));
    }
  }
  if (retrace && line->reference.p0c != 0.0 && final_p0c != line->reference.p0c) {
    line->reference.p0c = final_p0c;
    line->reference_edited = true;
    SXL_TRY(sxl_check_reference(line->reference));
  }
  return sxl_reorder_places(line, line->count - 1, -1);
}

static int32_t reverse(struct sxl_derived_line *derived, int64_t retrace) {
  struct span *spans = NULL;
  SXL_NEW(spans, derived->line->defined_count);
  const int32_t status = reverse_with(derived, spans, retrace != 0);
  free(spans);
  return status;
}

SXL_EXPORT int32_t sxl_elements_reverse(const sxl_elements *elements, int32_t retrace,
                                        sxl_elements **reversed) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(reversed);
  SXL_TRY(sxl_check_range("retrace", retrace, 0.0, 1.0, true));
  return sxl_derive_line(elements, reverse, retrace, reversed);
}
