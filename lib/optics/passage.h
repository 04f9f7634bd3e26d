/* A passage through a range of a private line, with the linear map about the trajectory. */
#ifndef SXL_OPTICS_PASSAGE_H
#define SXL_OPTICS_PASSAGE_H

#include "compiler/code.h"
#include "compiler/elements/rf_systems.h"
#include "optics/kinematics.h"
#include "optics/matrix.h"

/* The map from the start of the range to one row. Points hold delta, as particles do; matrices
 * hold pzeta instead, which is conjugate to zeta. */
struct sxl_transfer {
  struct sxl_vector point;
  double p0c;
  struct sxl_matrix matrix;
};

/* What brings the synchronous particle back to its start in 6-D. The steps of the RF's clock and of
 * a ramp are added at the end of the line. At the end of the range, delta gets a kick of
 * focusing * (zeta - centre). */
struct sxl_closure {
  double zeta, delta;
  double focusing, centre;
};

struct sxl_passage {
  const sxl_elements *line; /* As sxl_prepare_for_optics() leaves it. */
  const struct sxl_code *code;
  int planes; /* 2 for a coasting beam, whose energy the RF leaves alone, or 3. */
  /* Row r is the entrance of the place (first + r) % line->count, and row `count` is the end. */
  int64_t first, count;
  double p0c;               /* At the start. */
  struct sxl_rf_systems rf; /* All 0 for a coasting beam. */
  struct sxl_closure closure;
  bool has_ideal_rf; /* The closure restores the loss, and does all the focusing. */
  /* An unstable orbit at zeta = 0 is no failure if there is a bucket beside it. */
  bool seeks_bucket;
};

/* One turn of a line, from its start. The code must be up to date whenever the passage is used. */
struct sxl_passage sxl_one_turn(const sxl_elements *line, const struct sxl_code *code, int planes);

static inline int64_t sxl_place_of_row(const struct sxl_passage *passage, int64_t row) {
  return (passage->first + row) % passage->line->count;
}

/* How often the range reaches the end of the line. */
static inline int64_t sxl_ends_passed(const struct sxl_passage *passage) {
  return passage->count > 0 ? (passage->first + passage->count) / passage->line->count : 1;
}

/* d pzeta / d delta at the start. */
static inline double sxl_starting_rate(const struct sxl_passage *passage, double delta) {
  return 1.0 / sxl_kinematics(delta, passage->p0c, sxl_kinematic_mass(passage->line)).slowness;
}

/* Tracks particles through the range. */
int32_t sxl_track_passage(const struct sxl_passage *passage, sxl_particles *particles);

/* The map of the range, with the closure. A lost particle is SXL_ERROR_NO_SOLUTION. The columns of
 * a plane that the passage lacks are those of the identity, until the second function fills them.
 */
int32_t sxl_pass(const struct sxl_passage *passage, struct sxl_vector start,
                 struct sxl_transfer *turn);
int32_t sxl_complete_turn(const struct sxl_passage *passage, struct sxl_vector start,
                          struct sxl_matrix *turn);

/* The whole map to the row `rows`, with no closure there. */
int32_t sxl_pass_to(const struct sxl_passage *passage, int64_t rows, struct sxl_vector start,
                    struct sxl_transfer *map);

/* Calls `visit` at each row in order, with the map to it times `first`. The last row has no
 * closure. */
typedef void sxl_transfer_visitor(void *context, int64_t row, const struct sxl_transfer *map);
int32_t sxl_trace_passage(const struct sxl_passage *passage, struct sxl_vector start,
                          const struct sxl_matrix *first, sxl_transfer_visitor *visit,
                          void *context);

/* As sxl_trace_passage(), at each op of the line's observer. */
typedef void sxl_transfer_observer(void *context, const struct sxl_transfer *map,
                                   const double *parameters);
int32_t sxl_observe_passage(const struct sxl_passage *passage, struct sxl_vector start,
                            const struct sxl_matrix *first, sxl_transfer_observer *observe,
                            void *context);

/* A point and a matrix as Taylor series in a parameter. The matrices cover the passage's planes,
 * and are constantly the identity in the others. */
enum { SXL_TERMS = 3 };

struct sxl_expansion {
  struct sxl_vector point[SXL_TERMS];
  struct sxl_matrix matrix[SXL_TERMS];
  bool is_whole; /* The matrices cover all planes, even of a coasting beam. */
};

/* Carries an expansion from the start to the row `rows`, with no closure there. `visit` may be
 * NULL. */
typedef void sxl_expansion_visitor(void *context, int64_t row, const struct sxl_expansion *here);
int32_t sxl_expand(const struct sxl_passage *passage, int64_t rows, struct sxl_expansion *expansion,
                   sxl_expansion_visitor *visit, void *context);

/* Applies the closure's focusing to an expansion at the end of the range. */
void sxl_close_expansion(const struct sxl_passage *passage, struct sxl_expansion *expansion);

#endif
