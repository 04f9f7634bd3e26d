/* The beam-element buffer: the elements by name, and the line that they make. */
#ifndef SXL_LATTICE_ELEMENTS_H
#define SXL_LATTICE_ELEMENTS_H

#include "base/locks.h"
#include "base/object.h"
#include "base/options.h"
#include "expressions/graph.h"
#include "lattice/element.h"
#include "lattice/energy_program.h"

#include <pthread.h>

enum { SXL_MAX_PLACES = 10000000 };

enum sxl_line_option {
  LINE_GLOBAL_LIMIT,
  LINE_EXACT_DRIFTS,
  LINE_RADIATION,
  LINE_SPEED_OF_LIGHT,
  LINE_CONVERGED_OPTICS,
  LINE_FREEZE_ZETA,
  LINE_FREEZE_ENERGY,
  LINE_FREEZE_TIME,
  LINE_TRUST_SOURCE,
  LINE_IGNORE_UNSUPPORTED,
  LINE_OPTIONS
};

extern const struct sxl_option sxl_line_options[];

struct sxl_reference {
  double p0c, mass0, q0; /* p0c is 0 if there is none. */
};

enum sxl_use { USE_TRACKING, USE_OPTICS, USE_OPTICS_6D, USES };

/* What a loaded file sets besides the elements and the options. Saving keeps it in the file. */
struct sxl_presets {
  /* The optics start with these options. */
  double orbit[6];
  int64_t synchrotron_motion, reverse;

  /* For each use, the names of the settings that would change its result, and that we do not
   * follow. They do not keep the file from opening, since release 0.1 saved such files. */
  char unsupported[USES][256];
};

/* An element is freed only with its buffer, so pointers to it and to its name stay good. */
struct sxl_elements {
  struct sxl_object object;
  pthread_mutex_t mutex;

  struct sxl_element **defined; /* In the order of definition. */
  int64_t defined_count, defined_capacity;
  struct sxl_element **index; /* The same elements, hashed by name. */
  int64_t index_size;
  struct sxl_element **places;
  int64_t count, capacity;
  int64_t *serials; /* Each place keeps its serial, wherever edits of the line move it. */
  int64_t serial_capacity, last_serial;

  struct sxl_reference reference;
  bool reference_edited;
  double options[LINE_OPTIONS];
  struct sxl_energy_program program; /* Only a file gives one, and saving keeps it there. */
  struct sxl_presets presets;
  struct sxl_knobs knobs;

  /* Only the optics set these, in their own copy of the line. See compiler/elements/radiation.h for
   * the observer. */
  bool noiseless; /* Radiation is the mean, and noise is left out. */
  const struct sxl_element *observer;

  /* The private line and the code of the last optics, or NULL. It is no part of the line's value.
   */
  struct sxl_object *optics_cache;

  int64_t revision;        /* Grows with every change that can affect tracking. */
  int64_t layout_revision; /* The revision of the last change to places, links or options. */

  /* The JSON that was loaded, and the line picked from it. The text is a twelfth the size of its
   * parsed form, and is all that saving needs in order to keep the rest of the file. */
  char *json, *json_line;
};

extern const struct sxl_class sxl_elements_class;

/* The lock is not part of the buffer's value, so a const buffer can be locked. */
static inline void sxl_elements_lock(const sxl_elements *elements) {
  sxl_lock(&elements->mutex);
}

/* Passes `status` on, so that a locked call can be one expression. */
static inline int32_t sxl_elements_unlock(const sxl_elements *elements, int32_t status) {
  sxl_unlock(&elements->mutex);
  return status;
}

/* The functions below need the lock, or a buffer that no other thread has yet. */

static inline bool sxl_radiates(const sxl_elements *elements) {
  return elements->options[LINE_RADIATION] != 0.0;
}

/* The mass that sets the speed of the reference: its own, or 0 at the speed of light. */
static inline double sxl_kinematic_mass(const sxl_elements *elements) {
  return elements->options[LINE_SPEED_OF_LIGHT] != 0.0 ? 0.0 : elements->reference.mass0;
}

/* Fails if the line's file has a setting that would change this use, and that we do not follow. */
int32_t sxl_check_supported(const sxl_elements *elements, enum sxl_use use);

/* Gives every magnet that model. The caller must update the line's option and its revision. */
int32_t sxl_set_radiation_flags(sxl_elements *elements, enum sxl_radiation_model model);

/* Fails if the line radiates, and has a bend whose loss cannot be known or a frozen coordinate. */
int32_t sxl_check_radiators(const sxl_elements *elements);

/* Gives NULL for an unknown name. */
struct sxl_element *sxl_element_named(const sxl_elements *elements, const char *name);

/* Fails for an unknown name. */
int32_t sxl_element_find(const sxl_elements *elements, const char *name,
                         struct sxl_element **element);

int32_t sxl_element_define(sxl_elements *elements, const struct sxl_type *type, const char *name,
                           struct sxl_element **element);

/* As sxl_element_define(), with the defaults of a new element in place of those of files. */
int32_t sxl_element_create(sxl_elements *elements, const struct sxl_type *type, const char *name,
                           struct sxl_element **element);

/* Undoes all definitions but the first `count`. They must have been made since the lock was taken,
 * and nothing may refer to them. */
void sxl_forget_definitions(sxl_elements *elements, int64_t count);

/* Copies into an empty buffer. */
int32_t sxl_copy_contents(const sxl_elements *from, sxl_elements *to);

/* Sets an attribute of the kind choice, name or text. */
int32_t sxl_set_from_text(const sxl_elements *elements, struct sxl_element *element,
                          enum sxl_attribute_id id, const char *text);

/* Checks `index` as a place to insert at, and reserves memory so that sxl_place() cannot fail. */
int32_t sxl_reserve_place(sxl_elements *elements, int64_t index);
void sxl_place(sxl_elements *elements, int64_t index, struct sxl_element *element);

/* Takes over `places`, which becomes the whole line, or is freed after a failure. Monitors that
 * keep their order keep their serials. */
int32_t sxl_replace_places(sxl_elements *elements, struct sxl_element **places, int64_t count);

int32_t sxl_check_place(const sxl_elements *elements, int64_t index);
int32_t sxl_check_reference(struct sxl_reference reference);

#endif
