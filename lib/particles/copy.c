/* Copies of a particle set, plain or as a set of slots. */
#include "base/options.h"
#include "particles/particles.h"

#include <string.h>

int32_t sxl_particles_copy_range(const sxl_particles *from, int64_t first, int64_t count,
                                 sxl_particles *to, int64_t at) {
  const unsigned fields = from->present;
  SXL_TRY(sxl_particles_add_fields(to, fields));
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      memcpy(sxl_integers(to, field) + at, sxl_integers(from, field) + first,
             (size_t)count * sizeof(int64_t));
    }
  }
  return SXL_OK;
}

static int32_t fill_copy(const sxl_particles *particles, bool slots, sxl_particles *copy) {
  SXL_TRY(slots ? sxl_particles_make_slots(copy) : SXL_OK);
  for (int64_t i = particles->count; i < copy->count; ++i) {
    sxl_integers(copy, FIELD_STATE)[i] = SXL_STATE_ABSENT;
    sxl_integers(copy, FIELD_PARTICLE_ID)[i] = SXL_NONE;
  }
  return sxl_particles_copy_range(particles, 0, particles->count, copy, 0);
}

static int32_t copy_claimed(sxl_particles *particles, int64_t count, bool slots,
                            sxl_particles **copy) {
  SXL_TRY(sxl_particles_fetch(particles, particles->present, NULL));
  sxl_particles *created = NULL;
  SXL_TRY(sxl_particles_create(count, particles->mass0, particles->mass0, particles->q0, &created));
  SXL_TRY(sxl_release_if_failed(created, fill_copy(particles, slots, created)));
  *copy = created;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_copy(sxl_particles *particles, sxl_particles **copy) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(copy);
  SXL_TRY(sxl_particles_claim(particles));
  return sxl_particles_unclaim(particles,
                               copy_claimed(particles, particles->count, particles->slots, copy));
}

SXL_EXPORT int32_t sxl_particles_create_slots(sxl_particles *first, int64_t capacity,
                                              sxl_particles **slots) {
  SXL_CHECK_HANDLE(first, sxl_particles_class);
  SXL_CHECK_POINTER(slots);
  SXL_TRY(sxl_check_range("the capacity", (double)capacity,
                          first->count > 0 ? (double)first->count : 1.0, SXL_MAX_PARTICLES, true));
  SXL_TRY(sxl_particles_claim(first));
  return sxl_particles_unclaim(first, copy_claimed(first, capacity, true, slots));
}
