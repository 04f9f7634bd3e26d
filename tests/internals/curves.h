/* What the tests of lib/derivatives share. They reach beneath the public header. */
#ifndef SXL_TESTS_INTERNALS_CURVES_H
#define SXL_TESTS_INTERNALS_CURVES_H

#include "support/support.h"

#include "derivatives/jets.h"
#include "derivatives/recording.h"

enum { N = SXL_PHASE_SPACE, MOST_ORDER = 14 };

/* The sizes of a beam in each coordinate, which errors are measured in. */
extern const point beam_sizes;

/* Compiles a line, or brings its code up to date. One flow exists at a time. A line with no
 * reference gets protons. */
struct sxl_flow flow_of(const sxl_elements *line);

bool compiles(const sxl_elements *line);

/* A jet of one term, with the unit matrix. */
struct sxl_jet jet_at(const struct sxl_flow *flow, point start);

/* Gives false if the particle is lost. */
bool pass(const struct sxl_flow *flow, point start, point *end);

/* The end of the line as a series in t, for a start of `start` + t `direction`, and attributes that
 * change by t `rates`. */
struct curve {
  point start, direction;
  const struct sxl_varied *varied;
  const double *rates;
  int count;
};

struct expansion {
  point terms[MOST_ORDER + 1];
};

int32_t expand_curve(const struct sxl_flow *flow, struct curve curve, int order,
                     struct expansion *found);

/* The terms in t and t^2 of a function, from central differences of the eighth order. `errors` are
 * their distances from those of the sixth order, in beam sizes. */
struct differences {
  point terms[3];
  double errors[3];
};

typedef bool curve_function(void *context, double t, point *value);
bool take_differences(curve_function *function, void *context, double step,
                      struct differences *found);

/* The greatest coordinate of a - b, or of a, in beam sizes. */
double distance(point a, point b);
double size_of(point a);

/* Lines of one element each, or of a few that belong together, which cover every type. Gives false
 * beyond the last. */
bool sample_line(int index, int draws, sxl_elements **line);

#endif
