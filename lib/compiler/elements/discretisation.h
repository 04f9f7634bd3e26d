/* A thick magnet's model, integrator and number of kicks, where its attributes leave them open. */
#ifndef SXL_COMPILER_ELEMENTS_DISCRETISATION_H
#define SXL_COMPILER_ELEMENTS_DISCRETISATION_H

#include "lattice/element.h"

struct sxl_discretisation {
  enum sxl_body_model model;
  enum sxl_integrator integrator;
  int64_t kicks;
  bool solves_whole_gradient; /* See sxl_solve_whole_gradient(). */
};

/* The code that samples radiation at the steps, which must be short enough for it as well as for
 * the map. */
enum sxl_sampled_by { NOT_SAMPLED, SAMPLED_BY_SIXLANE, SAMPLED_BY_XSUITE };

/* Whether the element is a thick magnet whose open choices follow the physics, and not Xsuite's
 * rules. */
bool sxl_converges(const struct sxl_element *element);

/* Whether the number of kicks is for sixlane to choose. */
static inline bool sxl_chooses_kicks(const struct sxl_element *element) {
  return sxl_converges(element) && sxl_number(element, ATTR_NUM_MULTIPOLE_KICKS) == 0.0;
}

/* The attribute that a magnet has under the name "model". */
enum sxl_attribute_id sxl_model_attribute(const struct sxl_element *element);

/* Chooses for the fraction `weight` of a magnet. Fails if no allowed number of kicks converges. */
int32_t sxl_discretise(const struct sxl_element *element, double weight,
                       enum sxl_sampled_by radiation, struct sxl_discretisation *chosen);

/* Sets an open model to our choice, in a magnet with a given number of kicks, if Xsuite's choice
 * would differ. */
int32_t sxl_fix_model(struct sxl_element *element);

/* Sets the attributes of a magnet that chooses its kicks to values that converge. A quadrupole's
 * matrix then holds only k1, as in Xsuite, so any other gradient may need more kicks. */
int32_t sxl_fix_discretisation(struct sxl_element *element, enum sxl_sampled_by radiation);

/* Does the same with enough kicks for the derivatives by its fields, however weak those are. */
int32_t sxl_fix_for_weak_fields(struct sxl_element *element, enum sxl_sampled_by radiation);

/* A ramp may rise for ever, and a short run should not pay for all of it. So a magnet's peak is
 * sought up to SXL_FAR_TURN, and then over a tenth as many turns, down to SXL_NEAR_TURN. */
enum { SXL_NEAR_TURN = 100000, SXL_FAR_TURN = 10000000 };

/* Does the same for a magnet that has its peak up to `last_turn`. It leaves the choice open if that
 * is beyond SXL_NEAR_TURN, and many kicks are needed. */
int32_t sxl_fix_at_peak(struct sxl_element *element, enum sxl_sampled_by radiation,
                        int64_t last_turn);

#endif
