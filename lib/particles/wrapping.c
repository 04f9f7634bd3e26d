/* Users' own arrays as the fields of a set. Each counts as a writable view that cannot be ended. */
#include "particles/particles.h"

static int32_t check_movable(const sxl_particles *particles, enum sxl_field field) {
  const struct sxl_mirror *mirror = &particles->fields[field];
  SXL_TRY(sxl_particles_check_unclaimed(particles));
  int64_t views = particles->mapped - mirror->borrowed - mirror->borrowed_on_device;
  for (int32_t access = SXL_READ; access <= SXL_DEVICE_WRITE; ++access) {
    views += particles->views[field][access];
  }
  SXL_CHECK(views == 0, SXL_ERROR_BUSY, "the field '%s' is viewed or mapped, so it cannot move",
            sxl_fields[field].name);
  return SXL_OK;
}

static bool overlaps(const void *first, const void *second, size_t bytes) {
  const uintptr_t a = (uintptr_t)first;
  const uintptr_t b = (uintptr_t)second;
  return second != NULL && a < b + bytes && b < a + bytes;
}

/* CUDA's managed memory has one address on both sides, so each array is compared with both. */
static int32_t check_overlaps(const sxl_particles *particles, enum sxl_field field,
                              const void *values) {
  const size_t bytes = (size_t)particles->count * sizeof(double);
  for (int other = 0; other < SXL_FIELDS; ++other) {
    const struct sxl_mirror *mirror = &particles->fields[other];
    const bool has_address = mirror->space != NULL && mirror->space->memory_id != 0;
    const bool is_replaced = other == (int)field;
    const bool on_host =
        overlaps(values, mirror->host, bytes) && !(is_replaced && mirror->borrowed);
    const bool on_device = has_address && overlaps(values, mirror->handle, bytes) &&
                           !(is_replaced && mirror->borrowed_on_device);
    SXL_CHECK(!on_host && !on_device, SXL_ERROR_ARGUMENT,
              "the array for '%s' overlaps the field '%s'", sxl_fields[field].name,
              sxl_fields[other].name);
  }
  return SXL_OK;
}

/* No job could work on a set whose fields are bound to two devices. */
static int32_t check_one_device(const sxl_particles *particles, enum sxl_field field,
                                const struct sxl_space *space) {
  for (int other = 0; other < SXL_FIELDS; ++other) {
    const struct sxl_mirror *mirror = &particles->fields[other];
    SXL_CHECK(other == (int)field || !mirror->borrowed_on_device ||
                  sxl_is_same_memory(mirror->space, space),
              SXL_ERROR_ARGUMENT, "the array for '%s' is on %s, but that for '%s' is on %s",
              sxl_fields[field].name, space->name, sxl_fields[other].name, mirror->space->name);
  }
  return SXL_OK;
}

static int32_t wrap(sxl_particles *particles, enum sxl_field field, void *values,
                    struct sxl_space *space) {
  struct sxl_mirror *mirror = &particles->fields[field];
  SXL_TRY(check_movable(particles, field));
  SXL_CHECK((uintptr_t)values % sizeof(double) == 0, SXL_ERROR_ARGUMENT,
            "the array for '%s' is not aligned to 8 bytes", sxl_fields[field].name);
  if (particles->count == 0) {
    return SXL_OK;
  }
  SXL_TRY(check_overlaps(particles, field, values));
  SXL_TRY(space != NULL ? check_one_device(particles, field, space) : SXL_OK);
  SXL_TRY(sxl_particles_add_fields(particles, FIELD_BIT(field)));
  /* Several devices need the old host array until their results have been merged. */
  SXL_TRY(mirror->in_place ? sxl_mirror_fetch(mirror, NULL) : SXL_OK);
  if (space != NULL) {
    SXL_TRY(sxl_mirror_borrow_on_device(mirror, space, values));
  } else {
    sxl_mirror_borrow(mirror, values);
  }
  particles->views[field][SXL_WRITE] = space == NULL;
  particles->views[field][SXL_DEVICE_WRITE] = space != NULL;
  sxl_particles_note_edit(particles, field, space);
  return SXL_OK;
}

int32_t sxl_particles_wrap_in(sxl_particles *particles, enum sxl_field field, void *values,
                              struct sxl_space *space) {
  sxl_lock(&particles->mutex);
  const int32_t status = wrap(particles, field, values, space);
  sxl_unlock(&particles->mutex);
  return status;
}

SXL_EXPORT int32_t sxl_particles_wrap(sxl_particles *particles, const char *field, void *values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(sxl_field_find(field, &found));
  return sxl_particles_wrap_in(particles, found, values, NULL);
}
