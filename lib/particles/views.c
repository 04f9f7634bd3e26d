/* Who holds a set's fields: users' views, or the one thread that has claimed the set. */
#include "particles/particles.h"

static bool is_write(int32_t access) {
  return access == SXL_WRITE || access == SXL_DEVICE_WRITE;
}

static bool has_views(const sxl_particles *particles, enum sxl_field field, int32_t access) {
  return particles->views[field][access] > 0;
}

int32_t sxl_particles_check_unclaimed(const sxl_particles *particles) {
  SXL_CHECK(!particles->claimed, SXL_ERROR_BUSY,
            "the particle set is being tracked, or is in use on another thread");
  return SXL_OK;
}

void sxl_particles_note_edit(sxl_particles *particles, enum sxl_field field,
                             const struct sxl_space *space) {
  sxl_mirror_wrote(&particles->fields[field], space);
  particles->edited |= FIELD_BIT(field);
  particles->epoch += (int)field >= SXL_REAL_FIELDS;
}

static bool follows_host(const sxl_particles *particles, enum sxl_field field) {
  return has_views(particles, field, SXL_WRITE) && !particles->explicit_copies;
}

static bool has_device_views(const sxl_particles *particles, enum sxl_field field) {
  return has_views(particles, field, SXL_DEVICE_READ) ||
         has_views(particles, field, SXL_DEVICE_WRITE);
}

/* The user may have queued work that reads or writes the field, and ours must follow it. */
static void take_over(sxl_particles *particles, enum sxl_field field) {
  if (has_device_views(particles, field)) {
    ++particles->fields[field].space->handovers;
  }
}

static int32_t hand_over(struct sxl_space *space) {
  return space != NULL && space->finish != NULL ? space->finish(space) : SXL_OK;
}

/* A write through a view cannot be detected, so a writable view always counts as the newer copy. */
static void note_view_writes(sxl_particles *particles, enum sxl_field field) {
  if (has_views(particles, field, SXL_DEVICE_WRITE)) {
    sxl_particles_note_edit(particles, field, particles->fields[field].space);
  } else if (follows_host(particles, field)) {
    sxl_particles_note_edit(particles, field, NULL);
  }
}

int32_t sxl_particles_claim(sxl_particles *particles) {
  sxl_lock(&particles->mutex);
  const int32_t status = sxl_particles_check_unclaimed(particles);
  if (status == SXL_OK) {
    particles->claimed = true;
    particles->shared = particles->pinned = 0;
    for (int field = 0; field < SXL_FIELDS; ++field) {
      take_over(particles, field);
      note_view_writes(particles, field);
      if (follows_host(particles, field)) {
        particles->shared |= FIELD_BIT(field);
      }
      if (has_device_views(particles, field)) {
        particles->pinned |= FIELD_BIT(field);
      }
    }
  }
  sxl_unlock(&particles->mutex);
  return status;
}

int32_t sxl_particles_refresh_views(sxl_particles *particles) {
  for (int field = 0; particles->pinned != 0 && field < SXL_FIELDS; ++field) {
    if (particles->pinned & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_fetch(&particles->fields[field], particles->fields[field].space));
      SXL_TRY(hand_over(particles->fields[field].space));
    }
  }
  return sxl_particles_fetch(particles, particles->shared, NULL);
}

int32_t sxl_particles_unclaim(sxl_particles *particles, int32_t status) {
  if (status != SXL_ERROR_DEVICE) {
    const int32_t collected = sxl_particles_refresh_views(particles);
    status = collected != SXL_OK ? collected : status;
  }
  sxl_lock(&particles->mutex);
  particles->claimed = false;
  sxl_unlock(&particles->mutex);
  return status;
}

int32_t sxl_particles_check_writer(const sxl_particles *particles, enum sxl_field field,
                                   int32_t access) {
  const bool on_host = access == SXL_WRITE;
  SXL_CHECK(!on_host || !particles->fields[field].borrowed_on_device, SXL_ERROR_BUSY,
            "the field '%s' is a wrapped array on %s; write to that array, or ask only to read",
            sxl_fields[field].name, particles->fields[field].space->name);
  SXL_CHECK(
      !is_write(access) || !has_views(particles, field, on_host ? SXL_DEVICE_WRITE : SXL_WRITE),
      SXL_ERROR_BUSY, "the field '%s' has a writable view on the %s; end it, or ask only to read",
      sxl_fields[field].name, on_host ? "device" : "host");
  return SXL_OK;
}

static int32_t begin_locked(sxl_particles *particles, enum sxl_field field, int32_t access,
                            struct sxl_space *space) {
  struct sxl_mirror *mirror = &particles->fields[field];
  SXL_TRY(sxl_particles_check_unclaimed(particles));
  SXL_TRY(sxl_particles_check_writer(particles, field, access));
  SXL_TRY(space != NULL && has_device_views(particles, field)
              ? sxl_particles_check_device(particles, field, space)
              : SXL_OK);
  SXL_CHECK(space == NULL || particles->mapped == 0, SXL_ERROR_BUSY,
            "the particle set is mapped; unmap it first");
  SXL_TRY(sxl_particles_add_fields(particles, FIELD_BIT(field)));
  take_over(particles, field);
  note_view_writes(particles, field);
  SXL_TRY(sxl_mirror_fetch(mirror, space));
  SXL_TRY(hand_over(space));
  ++particles->views[field][access];
  sxl_particles_retain(particles);
  return SXL_OK;
}

int32_t sxl_particles_begin_view(sxl_particles *particles, enum sxl_field field, int32_t access,
                                 struct sxl_space *space) {
  sxl_lock(&particles->mutex);
  const int32_t status = begin_locked(particles, field, access, space);
  sxl_unlock(&particles->mutex);
  return status;
}

int32_t sxl_check_host_access(int32_t access) {
  SXL_CHECK(access == SXL_READ || access == SXL_WRITE, SXL_ERROR_ARGUMENT,
            "access is %d, but must be SXL_READ or SXL_WRITE", access);
  return SXL_OK;
}

static int32_t begin_host_view(sxl_particles *particles, const char *name, int32_t access,
                               bool as_reals, enum sxl_field *field) {
  SXL_TRY(sxl_field_find(name, field));
  SXL_TRY(sxl_check_host_access(access));
  SXL_CHECK(as_reals == ((int)*field < SXL_REAL_FIELDS), SXL_ERROR_ARGUMENT,
            "the field '%s' holds %s", name, as_reals ? "integers" : "reals");
  return sxl_particles_begin_view(particles, *field, access, NULL);
}

SXL_EXPORT int32_t sxl_particles_view_reals(sxl_particles *particles, const char *field,
                                            int32_t access, double **values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(begin_host_view(particles, field, access, true, &found));
  *values = sxl_reals(particles, found);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_view_integers(sxl_particles *particles, const char *field,
                                               int32_t access, int64_t **values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(begin_host_view(particles, field, access, false, &found));
  *values = sxl_integers(particles, found);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_end_view(sxl_particles *particles, const char *field,
                                          int32_t access) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(sxl_field_find(field, &found));
  SXL_CHECK(access >= SXL_READ && access <= SXL_DEVICE_WRITE, SXL_ERROR_ARGUMENT,
            "access is %d, which is no kind of view", access);
  sxl_lock(&particles->mutex);
  /* A wrapped array counts as a view that cannot be ended. */
  const struct sxl_mirror *mirror = &particles->fields[found];
  const bool is_wrapped = (access == SXL_WRITE && mirror->borrowed) ||
                          (access == SXL_DEVICE_WRITE && mirror->borrowed_on_device);
  const bool lives = particles->views[found][access] > is_wrapped;
  if (lives && !particles->claimed) {
    take_over(particles, found);
  }
  /* A claim has already applied what was written, and its results must not be overwritten. */
  if (lives && is_write(access) && !particles->claimed) {
    note_view_writes(particles, found);
  }
  particles->views[found][access] -= lives;
  sxl_unlock(&particles->mutex);
  SXL_CHECK(lives, SXL_ERROR_ARGUMENT, "the field '%s' has no such view to end", field);
  sxl_particles_release(particles);
  return SXL_OK;
}
