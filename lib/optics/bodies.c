#include "optics/bodies.h"

#include "kernels/math/maths.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <string.h>

static double gradient_of(const struct sxl_element *magnet) {
  if (magnet->type->id == TYPE_ATElement) {
    const bool reads = sxl_is_at_gradient(magnet, ATTR_AT_K);
    return reads ? sxl_entry(sxl_array(magnet, ATTR_AT_POLYNOM_B), 1) : 0.0;
  }
  const double roll = sxl_number(magnet, ATTR_ROT_S_RAD);
  const double extra = sxl_entry(sxl_array(magnet, ATTR_KNL), 1) / sxl_body_length(magnet);
  return (sxl_number(magnet, ATTR_K1) + extra) * sxl_phasor(2.0 * roll).cos;
}

/* The curvature of the reference in one plane. */
static double curvature_of(const struct sxl_element *magnet, int plane) {
  const struct phasor roll = sxl_phasor(sxl_number(magnet, ATTR_ROT_S_RAD));
  return sxl_bending_angle(magnet) / sxl_body_length(magnet) *
         (plane == PLANE_X ? roll.cos : roll.sin);
}

/* The element whose fields fill this one, or NULL if it has none or no length. */
static const struct sxl_element *magnet_of(const struct sxl_element *element) {
  if (sxl_element_length(element) == 0.0 || (element->type->traits & UNMOVED)) {
    return NULL;
  }
  return element->type->traits & SLICE ? sxl_parent(element) : element;
}

struct sxl_linear_body sxl_linear_body_of(const struct sxl_element *element) {
  element = sxl_resolve(element);
  struct sxl_linear_body body = {.length = sxl_element_length(element), .tunes = {NAN, NAN}};
  if (element->type->id == TYPE_LineSegmentMap) {
    body.tunes[PLANE_X] = sxl_number(element, ATTR_QX);
    body.tunes[PLANE_Y] = sxl_number(element, ATTR_QY);
  }
  for (int strength = 0; strength < STRENGTHS; ++strength) {
    body.strengths[strength] = sxl_integrated_strength(element, strength);
  }
  const struct sxl_element *magnet = magnet_of(element);
  if (magnet == NULL) {
    return body;
  }
  const double gradient = gradient_of(magnet);
  for (int plane = 0; plane < PLANE_ZETA; ++plane) {
    const double h = curvature_of(magnet, plane);
    body.curvature[plane] = h;
    body.focusing[plane] = (plane == PLANE_X ? gradient : -gradient) + h * h;
  }
  body.solenoid = sxl_solenoid_strength(magnet) +
                  (sxl_at_reads(magnet, ATTR_AT_K) ? sxl_number(magnet, ATTR_AT_K) : 0.0);
  return body;
}

static void finalize(struct sxl_object *object) {
  (void)object;
}

static const struct sxl_class bodies_class = {"sxl_bodies", finalize};

int32_t sxl_update_bodies(struct sxl_bodies **bodies, const sxl_elements *line, int64_t revision) {
  const size_t bytes = (size_t)line->count * sizeof(struct sxl_linear_body);
  const bool is_new = *bodies == NULL;
  if (is_new || atomic_load(&(*bodies)->object.references) > 1) {
    struct sxl_bodies *own = sxl_object_create(&bodies_class, sizeof *own + bytes);
    if (own == NULL) {
      return SXL_ERROR_MEMORY;
    }
    own->count = line->count;
    if (!is_new) {
      memcpy(own->at, (*bodies)->at, bytes);
    }
    sxl_release_bodies(*bodies);
    *bodies = own;
  }
  for (int64_t place = 0; place < line->count; ++place) {
    if (is_new || sxl_last_change(line->places[place]) > revision) {
      (*bodies)->at[place] = sxl_linear_body_of(line->places[place]);
    }
  }
  return SXL_OK;
}

struct sxl_bodies *sxl_retain_bodies(struct sxl_bodies *bodies) {
  return sxl_object_retain(bodies, &bodies_class);
}

void sxl_release_bodies(struct sxl_bodies *bodies) {
  sxl_object_release(bodies, &bodies_class);
}
