/* The private, static copy of a line that the optics work on, and its code. A line keeps the one of
 * its last optics, so that the next optics copy and lower only what has changed. */
#ifndef SXL_OPTICS_COMPILED_LINE_H
#define SXL_OPTICS_COMPILED_LINE_H

#include "optics/bodies.h"
#include "optics/passage.h"
#include "optics/static_line.h"

/* What the copy depends on, besides the line. */
struct sxl_line_use {
  int planes;
  int64_t turn;
  bool ideal_rf;  /* The cavities have no voltage. */
  bool converges; /* Magnets take converged steps in place of their own. */
};

struct sxl_compiled_line {
  struct sxl_object object;
  sxl_elements *line; /* Its places, names, types, options and reference never change. */
  struct sxl_code code;
  struct sxl_bodies *bodies;
  sxl_table *names; /* The columns name and type, by place, as the original has them. */
  struct sxl_ramp ramp;

  struct sxl_line_use use;
  struct sxl_reference reference; /* The original's. */
  int64_t revision;               /* The original's, when it was last copied. */
  bool depends_on_turn;
  bool activates_cavities; /* The optics are in 6-D, and the original's RF is merely off. */
};

/* Gives the caller the only use of a compiled line that is up to date. It is the one that
 * `original` keeps, if that can serve. The original must not be locked. */
int32_t sxl_take_compiled_line(const sxl_elements *original, struct sxl_line_use use,
                               struct sxl_compiled_line **compiled);

/* Hands the caller's reference to the original, for the next optics. */
void sxl_keep_compiled_line(const sxl_elements *original, struct sxl_compiled_line *compiled);

struct sxl_compiled_line *sxl_retain_compiled_line(struct sxl_compiled_line *compiled);
void sxl_release_compiled_line(struct sxl_compiled_line *compiled);

/* One turn, with the steps of any ramp. */
struct sxl_passage sxl_whole_passage(const struct sxl_compiled_line *compiled);

/* Whether the copy of an element has this attribute switched off, whatever the original has. */
bool sxl_optics_ignore(const struct sxl_element *element, enum sxl_attribute_id id);

/* Takes monitors, apertures, noise and the global limit out of a private line. A coasting beam,
 * which has two planes, does not radiate either. */
int32_t sxl_prepare_for_optics(sxl_elements *line, int planes);

#endif
