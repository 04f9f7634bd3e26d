/* Host memory that a set shares with its user: all fields at once, and copies on request. */
#include "base/memory.h"
#include "base/options.h"
#include "particles/particles.h"

static const struct sxl_option set_options[] = {{"explicit_copies", 0, 0, 1, true}, {0}};

SXL_EXPORT int32_t sxl_particles_set_option(sxl_particles *particles, const char *name,
                                            double value) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(set_options, name, value, &option));
  SXL_TRY(sxl_particles_claim(particles));
  /* Views that become automatic count as the newer side, so they must not be out of date. */
  sxl_lock(&particles->mutex);
  for (int field = 0; value == 0.0 && field < SXL_FIELDS; ++field) {
    particles->shared |= particles->views[field][SXL_WRITE] > 0 ? FIELD_BIT(field) : 0;
  }
  particles->explicit_copies = value != 0.0;
  sxl_unlock(&particles->mutex);
  return sxl_particles_unclaim(particles, SXL_OK);
}

SXL_EXPORT int32_t sxl_particles_get_option(const sxl_particles *particles, const char *name,
                                            double *value) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(set_options, name, &option));
  sxl_lock(&particles->mutex);
  *value = particles->explicit_copies;
  sxl_unlock(&particles->mutex);
  return SXL_OK;
}

static int32_t check_writers(sxl_particles *particles, unsigned fields, int32_t access) {
  int32_t status = SXL_OK;
  sxl_lock(&particles->mutex);
  for (int field = 0; status == SXL_OK && field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      status = sxl_particles_check_writer(particles, field, access);
    }
  }
  sxl_unlock(&particles->mutex);
  return status;
}

static int32_t map(sxl_particles *particles, int32_t access, int64_t capacity, void **addresses) {
  SXL_CHECK(particles->mapped == 0, SXL_ERROR_BUSY, "the particle set is already mapped");
  SXL_TRY(check_writers(particles, ALL_FIELDS, access));
  unsigned fields = particles->present;
  for (int row = 0; row < SXL_FIELDS && row < capacity; ++row) {
    fields |= FIELD_BIT(sxl_field_in_row[row]);
  }
  SXL_TRY(sxl_particles_fetch(particles, fields, NULL));
  for (int row = 0; row < SXL_FIELDS && row < capacity; ++row) {
    addresses[row] = particles->fields[sxl_field_in_row[row]].host;
  }
  particles->mapped = access;
  sxl_particles_retain(particles);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_map(sxl_particles *particles, int32_t access, int64_t capacity,
                                     void **addresses) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(addresses);
  SXL_TRY(sxl_check_host_access(access));
  SXL_CHECK(capacity >= 0, SXL_ERROR_ARGUMENT, "the capacity %" PRId64 " is negative", capacity);
  SXL_TRY(sxl_particles_claim(particles));
  return sxl_particles_unclaim(particles, map(particles, access, capacity, addresses));
}

SXL_EXPORT int32_t sxl_particles_unmap(sxl_particles *particles) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_TRY(sxl_particles_claim(particles));
  const int32_t access = particles->mapped;
  for (int field = 0; access == SXL_WRITE && field < SXL_FIELDS; ++field) {
    sxl_particles_note_edit(particles, field, NULL);
  }
  particles->mapped = 0;
  SXL_TRY(sxl_particles_unclaim(particles, SXL_OK));
  SXL_CHECK(access != 0, SXL_ERROR_ARGUMENT, "the particle set is not mapped");
  sxl_particles_release(particles);
  return SXL_OK;
}

/* A NULL name selects all fields. */
static int32_t select_fields(const char *name, unsigned *fields) {
  enum sxl_field field = SXL_FIELDS;
  SXL_TRY(name != NULL ? sxl_field_find(name, &field) : SXL_OK);
  *fields = name != NULL ? FIELD_BIT(field) : ALL_FIELDS;
  return SXL_OK;
}

static int32_t push(sxl_particles *particles, unsigned fields, bool named) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    struct sxl_mirror *mirror = &particles->fields[field];
    /* Pushing everything must not undo tracking in fields that the user does not even hold. */
    sxl_lock(&particles->mutex);
    const bool held = particles->views[field][SXL_WRITE] > 0;
    sxl_unlock(&particles->mutex);
    if ((fields & FIELD_BIT(field)) && (held || (named && !mirror->host_stale))) {
      SXL_TRY(check_writers(particles, FIELD_BIT(field), SXL_WRITE));
      sxl_particles_note_edit(particles, field, NULL);
    }
    if ((fields & FIELD_BIT(field)) && mirror->space != NULL) {
      SXL_TRY(sxl_mirror_fetch(mirror, mirror->space));
    }
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_push(sxl_particles *particles, const char *field) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  unsigned fields = 0;
  SXL_TRY(select_fields(field, &fields));
  SXL_TRY(sxl_particles_claim(particles));
  return sxl_particles_unclaim(particles,
                               push(particles, fields & particles->present, field != NULL));
}

SXL_EXPORT int32_t sxl_particles_collect(sxl_particles *particles, const char *field) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  unsigned fields = 0;
  SXL_TRY(select_fields(field, &fields));
  SXL_TRY(sxl_particles_claim(particles));
  return sxl_particles_unclaim(particles,
                               sxl_particles_fetch(particles, fields & particles->present, NULL));
}

SXL_EXPORT int32_t sxl_array_allocate(int64_t bytes, void **array) {
  SXL_CHECK_POINTER(array);
  SXL_CHECK(bytes >= 0, SXL_ERROR_ARGUMENT, "the size %" PRId64 " is negative", bytes);
  void *allocated = sxl_allocate_aligned(bytes, 1);
  if (allocated == NULL) {
    return SXL_ERROR_MEMORY;
  }
  *array = allocated;
  return SXL_OK;
}

SXL_EXPORT void sxl_array_free(void *array) {
  free(array);
}
