/* Who holds a set's fields: users' views, or the one thread that has claimed the set. */
#include "particles/particles.h"

static int32_t check_unclaimed(const sxl_particles *particles) {
  SXL_CHECK(!particles->claimed, SXL_ERROR_BUSY,
            "the particle set is being tracked, or is in use on another thread");
  return SXL_OK;
}

static void note_edit(sxl_particles *particles, enum sxl_field field) {
  sxl_mirror_wrote(&particles->fields[field], NULL);
  particles->edited |= FIELD_BIT(field);
  particles->epoch += (int)field >= SXL_REAL_FIELDS;
}

int32_t sxl_particles_claim(sxl_particles *particles) {
  pthread_mutex_lock(&particles->mutex);
  const int32_t status = check_unclaimed(particles);
  if (status == SXL_OK) {
    particles->claimed = true;
    particles->shared = 0;
    for (int field = 0; field < SXL_FIELDS; ++field) {
      if (particles->writers[field] > 0) {
        note_edit(particles, field);
        particles->shared |= FIELD_BIT(field);
      }
    }
  }
  pthread_mutex_unlock(&particles->mutex);
  return status;
}

int32_t sxl_particles_unclaim(sxl_particles *particles, int32_t status) {
  if (status != SXL_ERROR_DEVICE) {
    const int32_t collected = sxl_particles_fetch(particles, particles->shared, NULL);
    status = collected != SXL_OK ? collected : status;
  }
  pthread_mutex_lock(&particles->mutex);
  particles->claimed = false;
  pthread_mutex_unlock(&particles->mutex);
  return status;
}

static int32_t find_view_count(sxl_particles *particles, const char *name, int32_t access,
                               enum sxl_field *field, int64_t **count) {
  SXL_TRY(sxl_field_find(name, field));
  SXL_CHECK(access == SXL_READ || access == SXL_WRITE, SXL_ERROR_ARGUMENT,
            "access is %d, but must be SXL_READ or SXL_WRITE", access);
  *count = access == SXL_READ ? &particles->readers[*field] : &particles->writers[*field];
  return SXL_OK;
}

static int32_t begin_view(sxl_particles *particles, const char *name, int32_t access, bool as_reals,
                          void **values) {
  enum sxl_field field = SXL_FIELDS;
  int64_t *count = NULL;
  SXL_TRY(find_view_count(particles, name, access, &field, &count));
  SXL_CHECK(as_reals == ((int)field < SXL_REAL_FIELDS), SXL_ERROR_ARGUMENT,
            "the field '%s' holds %s", name, as_reals ? "integers" : "reals");
  pthread_mutex_lock(&particles->mutex);
  int32_t status = check_unclaimed(particles);
  if (status == SXL_OK) {
    status = sxl_mirror_fetch(&particles->fields[field], NULL);
  }
  if (status == SXL_OK) {
    ++*count;
    *values = particles->fields[field].host;
    sxl_particles_retain(particles);
  }
  pthread_mutex_unlock(&particles->mutex);
  return status;
}

SXL_EXPORT int32_t sxl_particles_view_reals(sxl_particles *particles, const char *field,
                                            int32_t access, double **values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  void *view = NULL;
  SXL_TRY(begin_view(particles, field, access, true, &view));
  *values = view;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_view_integers(sxl_particles *particles, const char *field,
                                               int32_t access, int64_t **values) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(values);
  void *view = NULL;
  SXL_TRY(begin_view(particles, field, access, false, &view));
  *values = view;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_end_view(sxl_particles *particles, const char *field,
                                          int32_t access) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  enum sxl_field found = SXL_FIELDS;
  int64_t *count = NULL;
  SXL_TRY(find_view_count(particles, field, access, &found, &count));
  pthread_mutex_lock(&particles->mutex);
  const bool lives = *count > 0;
  *count -= lives;
  /* A claim has already taken up what was written, and its results must not be overruled. */
  if (lives && access == SXL_WRITE && !particles->claimed) {
    note_edit(particles, found);
  }
  pthread_mutex_unlock(&particles->mutex);
  SXL_CHECK(lives, SXL_ERROR_ARGUMENT, "the field '%s' has no such view to end", field);
  sxl_particles_release(particles);
  return SXL_OK;
}
