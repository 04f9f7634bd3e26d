/* The parts that whole elements and their slices are both made of. `weight` is the fraction of the
 * element, and a thin part is its kick alone. */
#ifndef SXL_COMPILER_ELEMENTS_PARTS_H
#define SXL_COMPILER_ELEMENTS_PARTS_H

#include "compiler/elements/kicks.h"
#include "compiler/ops/emitter.h"
#include "lattice/element.h"

/* Emits a Drift, a DriftExact or a Device, or a slice of one; or a drift between the thin slices of
 * any other element. */
void sxl_emit_drift_part(struct sxl_emitter *out, const struct sxl_element *part);

/* A whole body radiates for its faces too. */
enum sxl_body_part { WHOLE_BODY, THICK_SLICE, THIN_SLICE };
int32_t sxl_emit_magnet_body(struct sxl_emitter *out, const struct sxl_element *element,
                             double weight, enum sxl_body_part part);
void sxl_emit_magnet_edge(struct sxl_emitter *out, const struct sxl_element *element,
                          enum sxl_side side);

/* The radiation of a face whose body is sliced. It comes on the body's side of the edge. */
void sxl_emit_face_radiation(struct sxl_emitter *out, const struct sxl_element *element,
                             enum sxl_side side);

/* The exact helix in the uniform field k0, along an arc of the curvature h. */
void sxl_emit_sector(struct sxl_emitter *out, double length, double h, double k0);

/* The hard edge of a magnet with these strengths for each metre. */
void sxl_emit_multipole_fringe(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                               enum sxl_side side);

int32_t sxl_emit_cavity_part(struct sxl_emitter *out, const struct sxl_element *element,
                             double weight, bool thin);

/* Whether the pass method of an ATElement allows slices, and any such slice. */
bool sxl_at_can_be_sliced(const struct sxl_element *element);
int32_t sxl_emit_at_slice(struct sxl_emitter *out, const struct sxl_element *slice);

#endif
