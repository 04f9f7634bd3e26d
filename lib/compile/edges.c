/* The edges of dipoles. */
#include "compile/lowering.h"
#include "maths.h"

static double tangent(double angle) {
  const struct phasor phasor = sxl_phasor(angle);
  return phasor.sin / phasor.cos;
}

/* The first-order map of Brown, SLAC-75, with its correction for the extent of the fringe. */
int32_t sxl_lower_dipole_edge(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_choice(element, ATTR_DIPOLE_EDGE_MODEL) == EDGE_SUPPRESSED) {
    return SXL_OK;
  }
  const double k = sxl_number(element, ATTR_EDGE_K);
  const double face = sxl_number(element, ATTR_E1);
  const double incidence = face + sxl_number(element, ATTR_E1_FD);
  const struct phasor phasor = sxl_phasor(incidence);
  const double extent = 2.0 * k * sxl_number(element, ATTR_HGAP) * sxl_number(element, ATTR_FINT);
  const double r21 = k * tangent(face);
  const double r43 =
      -k * tangent(incidence - extent * (1.0 + phasor.sin * phasor.sin) / phasor.cos);
  if (r21 != 0.0 || r43 != 0.0) {
    sxl_emit_fused(out, OP_LINEAR_EDGE, 0, OPERANDS(r21, r43));
  }
  return SXL_OK;
}
