/* From a source's options, and a ring's optics, to the distribution that the device samples. */
#ifndef SXL_BEAMS_DISTRIBUTION_H
#define SXL_BEAMS_DISTRIBUTION_H

#include "beams/source_options.h"
#include "lattice/elements.h"
#include "optics/bunch.h"
#include "tracking/slots/generation.h"

struct sxl_match {
  bool made, bunched;
  bool lacks_bucket; /* The ring has RF, but no stable orbit in 6-D. */
  struct sxl_vector orbit;
  double p0c;
  double length;     /* Of the ring; 0 for a range or an open line. */
  double wavelength; /* The longest of its RF, or 0. */
  int64_t place;
  struct sxl_matrix normalizer;
  struct sxl_well well;
  uint64_t
      distorted_for; /* A digest of the options that the wakes have shaped the well for, or 0. */
};

struct sxl_beam_description {
  enum sxl_beam_shape shape;
  struct sxl_reference reference;
  double options[SOURCE_OPTIONS];
  struct sxl_match match;
};

/* Gives the beam its match, which must be zeroed. */
int32_t sxl_find_match(const sxl_optics *optics, int64_t place, struct sxl_beam_description *beam);

/* Checks the options against each other, and fills in all but the ids and the turn. */
int32_t sxl_describe_primaries(const struct sxl_beam_description *beam,
                               struct sxl_primaries *primaries);

/* Whether the option has the value that a new source has. */
bool sxl_is_source_default(const struct sxl_beam_description *beam, int option);

#endif
