/* A passage through a range of a private line, with the linear map about the trajectory. */
#ifndef SXL_OPTICS_PASSAGE_H
#define SXL_OPTICS_PASSAGE_H

#include "compiler/code.h"
#include "optics/kinematics.h"
#include "optics/matrix.h"
#include "optics/rf_systems.h"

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
  struct sxl_vector steps; /* The spacing of the probes in each coordinate. */
  sxl_particles *particles;
  sxl_job *job;
};

/* One turn of a line, from its start. `passage` starts zeroed, and is closed even after a failure.
 */
int32_t sxl_open_passage(struct sxl_passage *passage, const sxl_elements *line,
                         const struct sxl_code *code, int planes);
void sxl_close_passage(struct sxl_passage *passage);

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

/* Spaces the probes to suit the beam's shape at the start, which a normalising matrix gives. */
void sxl_probes_set_spacing(struct sxl_passage *passage, const struct sxl_matrix *normalizer);

/* Tracks particles through the range. */
int32_t sxl_track_passage(const struct sxl_passage *passage, sxl_particles *particles);

/* The map of the range, with the closure. A lost particle is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_pass(const struct sxl_passage *passage, struct sxl_vector start,
                 struct sxl_transfer *turn);

/* Takes one probe round, with no other beside it. */
int32_t sxl_probe_alone(const struct sxl_passage *passage, struct sxl_vector start);

/* Calls `visit` with the map to each row in order. The last row has no closure. */
typedef void sxl_transfer_visitor(void *context, int64_t row, const struct sxl_transfer *map);
int32_t sxl_trace_passage(const struct sxl_passage *passage, struct sxl_vector start,
                          sxl_transfer_visitor *visit, void *context);

/* The map to the row `rows`, with no closure there. */
int32_t sxl_pass_to(const struct sxl_passage *passage, int64_t rows, struct sxl_vector start,
                    struct sxl_transfer *map);

/* A start that depends on a parameter, and the maps from it, as Taylor coefficients. */
enum { SXL_TERMS = 3 };

struct sxl_curve {
  struct sxl_vector terms[SXL_TERMS];
};

/* The matrices cover the passage's planes, and are the identity in the others. */
struct sxl_expansion {
  struct sxl_transfer terms[SXL_TERMS];
};

/* As sxl_pass() and sxl_pass_to(). */
int32_t sxl_expand(const struct sxl_passage *passage, const struct sxl_curve *start,
                   struct sxl_expansion *turn);
int32_t sxl_expand_to(const struct sxl_passage *passage, int64_t rows,
                      const struct sxl_curve *start, struct sxl_expansion *map);

#endif
