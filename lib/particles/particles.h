/* A particle set: one buffer for each field, and the views that users hold. */
#ifndef SXL_PARTICLES_PARTICLES_H
#define SXL_PARTICLES_PARTICLES_H

#include "base/locks.h"
#include "base/mirror.h"
#include "kernels/interface/launch.h"
#include "particles/fields.h"

#include <pthread.h>

/* Kernels index particles with 32 bits, with a margin for rounding up to whole teams. */
enum { SXL_MAX_PARTICLES = 2000000000 };

struct sxl_particles {
  struct sxl_object object;
  int64_t count;
  double mass0, q0;
  bool slots; /* Its slots are emptied and refilled: see tracking/slots/slot_sets.h. */
  struct sxl_mirror fields[SXL_FIELDS];
  unsigned present; /* The fields that have arrays: all but the optional ones not yet needed. */

  /* The mutex guards the counts of views and `claimed`; a claim guards all the rest. */
  pthread_mutex_t mutex;
  int64_t views[SXL_FIELDS][SXL_DEVICE_WRITE + 1]; /* By the kind of access. */
  bool claimed, explicit_copies;
  int32_t mapped; /* The kind of access, or 0. */
  struct sxl_traffic traffic;
  unsigned pinned; /* Fields that had a view on a device when the claim began. */
  unsigned edited; /* Fields that the user may have written since they were last validated. */
  unsigned shared; /* Fields that had a writable view when the claim began. */
  int64_t epoch;   /* Grows whenever anything may have moved a particle or changed its id. */
};

extern const struct sxl_class sxl_particles_class;

/* Gives a set those of the fields that it lacks, filled with their defaults. The set is claimed, or
 * its mutex is held, or no other thread knows it yet. */
int32_t sxl_particles_add_fields(sxl_particles *particles, unsigned fields);

/* These give NULL for an optional field that the set lacks. */
static inline double *sxl_reals(const sxl_particles *particles, enum sxl_field field) {
  return particles->fields[field].host;
}

static inline int64_t *sxl_integers(const sxl_particles *particles, enum sxl_field field) {
  return particles->fields[field].host;
}

/* A set with no optional fields, whose values are undefined. `memory` is what its device has, in
 * bytes. */
int32_t sxl_particles_allocate(int64_t count, double mass0, double q0, int64_t memory,
                               sxl_particles **particles);

/* One value of a field that is current on the host, or its default if the set lacks the field. */
static inline union sxl_word sxl_particle_get(const sxl_particles *particles, enum sxl_field field,
                                              int64_t index) {
  const union sxl_word *values = particles->fields[field].host;
  return values != NULL ? values[index] : sxl_fields[field].default_value;
}

/* Sets one value in a new set. It adds an optional field only for a value other than its default.
 */
static inline int32_t sxl_particle_set(sxl_particles *particles, enum sxl_field field,
                                       int64_t index, union sxl_word value) {
  if (particles->fields[field].host == NULL) {
    if (value.integer == sxl_fields[field].default_value.integer) {
      return SXL_OK;
    }
    SXL_TRY(sxl_particles_add_fields(particles, FIELD_BIT(field)));
  }
  ((union sxl_word *)particles->fields[field].host)[index] = value;
  return SXL_OK;
}

/* Takes back those of some fields, just added, that still hold only their defaults on the host. */
void sxl_particles_drop_defaults(sxl_particles *particles, unsigned fields);

/* Makes a new set a set of slots, which has all fields. */
int32_t sxl_particles_make_slots(sxl_particles *particles);

/* Copies `count` particles, which are current on the host, to the index `at` of a new set. */
int32_t sxl_particles_copy_range(const sxl_particles *from, int64_t first, int64_t count,
                                 sxl_particles *to, int64_t at);

/* Gives one thread exclusive use of the set, or fails with SXL_ERROR_BUSY. Whatever was written
 * through views becomes the set's value. */
int32_t sxl_particles_claim(sxl_particles *particles);

/* Brings a claimed set's writable views, and its views on a device, up to date. */
int32_t sxl_particles_refresh_views(sxl_particles *particles);

/* Ends the claim, leaving the writable views current. Passes on `status`, or its own failure. */
int32_t sxl_particles_unclaim(sxl_particles *particles, int32_t status);

/* Notes that the user has changed a field of a claimed set, in `space`. */
void sxl_particles_note_edit(sxl_particles *particles, enum sxl_field field,
                             const struct sxl_space *space);

/* Checks that no view or mapping forbids work on a claimed set in `space`. */
int32_t sxl_particles_check_free(const sxl_particles *particles, const struct sxl_space *space);

/* Checks that a field that has a view on a device can be used in `space`. */
int32_t sxl_particles_check_device(const sxl_particles *particles, enum sxl_field field,
                                   const struct sxl_space *space);

/* Makes the user's array a field: one on the host, or at an address in `space`. */
int32_t sxl_particles_wrap_in(sxl_particles *particles, enum sxl_field field, void *values,
                              struct sxl_space *space);

/* Begins a view, on the host or in `space`. */
int32_t sxl_particles_begin_view(sxl_particles *particles, enum sxl_field field, int32_t access,
                                 struct sxl_space *space);
int32_t sxl_check_host_access(int32_t access);

/* These two need the mutex. A field may have writers on one side only. */
int32_t sxl_particles_check_unclaimed(const sxl_particles *particles);
int32_t sxl_particles_check_writer(const sxl_particles *particles, enum sxl_field field,
                                   int32_t access);

/* Makes some fields, given as bits, current in `space`. It adds those that the set lacks. */
int32_t sxl_particles_fetch(sxl_particles *particles, unsigned fields, struct sxl_space *space);

/* Checks the edited fields of the live particles. */
int32_t sxl_particles_validate(sxl_particles *particles);

/* Checks all fields of one particle, which must be current on the host. */
int32_t sxl_particle_validate(const sxl_particles *particles, int64_t index);

#endif
