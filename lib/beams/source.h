/* A source of primaries: its options (source.c), and the beam that they describe (matching.c). */
#ifndef SXL_BEAMS_SOURCE_H
#define SXL_BEAMS_SOURCE_H

#include "lattice/elements.h"
#include "optics/bunch.h"
#include "tracking/slots/generation.h"

/* The offsets of the centre come first, in the order of the fields. */
enum sxl_source_option {
  SOURCE_MASS_RATIO = SXL_PHASE_SPACE,
  SOURCE_CHARGE_RATIO,
  SOURCE_WEIGHT,
  SOURCE_SEED,
  SOURCE_NEMITT, /* For x, and then for y. */
  SOURCE_SIGMA_ZETA = SOURCE_NEMITT + 2,
  SOURCE_SIGMA_DELTA,
  SOURCE_LENGTH,
  SOURCE_PLACE,
  SOURCE_VARIANT,
  SOURCE_TWISS, /* Beta, alpha, dispersion and its slope, for x and then for y. */
  SOURCE_SPANS = SOURCE_TWISS + 8, /* Least, greatest and count, for x, y, r and the angle. */
  SOURCE_OPTIONS = SOURCE_SPANS + 12
};

enum { TWISS_VALUES = 4, SPAN_VALUES = 3 };

struct sxl_match {
  bool made, bunched;
  bool lacks_bucket; /* The ring has RF, but no stable orbit in 6-D. */
  struct sxl_vector orbit;
  double p0c;
  int64_t place;
  struct sxl_matrix normalizer;
  struct sxl_well well;
};

struct sxl_beam_description {
  enum sxl_beam_shape shape;
  struct sxl_reference reference;
  double options[SOURCE_OPTIONS];
  struct sxl_match match;
};

const char *sxl_source_option_name(int option);

int32_t sxl_find_match(const sxl_optics *optics, int64_t place, struct sxl_reference reference,
                       struct sxl_match *match);

/* Checks the options against each other, and fills in all but the ids and the turn. */
int32_t sxl_describe_primaries(const struct sxl_beam_description *beam,
                               struct sxl_primaries *primaries);

/* The primaries with the ids [begin, end), from the source as it is now. */
int32_t sxl_source_describe(const sxl_source *source, int64_t begin, int64_t end,
                            struct sxl_primaries *primaries);

struct sxl_beam_description sxl_source_beam(const sxl_source *source);

/* Whether the option has the value that a new source has. */
bool sxl_is_source_default(const struct sxl_beam_description *beam, int option);

#endif
