/* The life of a particle set, and the arrays of its fields. */
#include "particles/particles.h"

#include "base/memory_limit.h"
#include "base/options.h"
#include "lattice/elements.h"

static void finalize(struct sxl_object *object) {
  sxl_particles *particles = (sxl_particles *)object;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    sxl_mirror_free(&particles->fields[field]);
  }
  pthread_mutex_destroy(&particles->mutex);
}

const struct sxl_class sxl_particles_class = {"sxl_particles", finalize};

static int32_t check_size(int64_t count, unsigned fields, int64_t memory) {
  return sxl_check_memory("the particle set",
                          (double)count * __builtin_popcount(fields) * sizeof(double), memory);
}

static void fill_with_default(sxl_particles *particles, enum sxl_field field) {
  struct sxl_mirror *array = &particles->fields[field];
  union sxl_word *values = array->host;
  const union sxl_word value = sxl_fields[field].default_value;
  for (size_t i = 0; i < array->bytes / sizeof value; ++i) {
    values[i] = value;
  }
  sxl_mirror_wrote(array, NULL);
}

int32_t sxl_particles_add_fields(sxl_particles *particles, unsigned fields) {
  const unsigned present = particles->present;
  const unsigned missing = fields & ~present;
  if (missing == 0) {
    return SXL_OK;
  }
  SXL_TRY(check_size(particles->count, present | missing, sxl_host_memory()));
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (missing & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_reserve(&particles->fields[field], particles->count, sizeof(double)));
      fill_with_default(particles, field);
      particles->present |= FIELD_BIT(field);
    }
  }
  return SXL_OK;
}

static bool holds_only_default(const sxl_particles *particles, enum sxl_field field) {
  for (int64_t i = 0; i < particles->count; ++i) {
    if (sxl_particle_get(particles, field, i).integer != sxl_fields[field].default_value.integer) {
      return false;
    }
  }
  return true;
}

void sxl_particles_drop_defaults(sxl_particles *particles, unsigned fields) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if ((fields & FIELD_BIT(field)) && holds_only_default(particles, field)) {
      sxl_mirror_free(&particles->fields[field]);
      particles->present &= ~FIELD_BIT(field);
    }
  }
}

int32_t sxl_particles_make_slots(sxl_particles *particles) {
  particles->slots = true;
  return sxl_particles_add_fields(particles, ALL_FIELDS);
}

int32_t sxl_particles_allocate(int64_t count, double mass0, double q0, int64_t memory,
                               sxl_particles **particles) {
  SXL_TRY(sxl_check_range("the number of particles", (double)count, 0, SXL_MAX_PARTICLES, true));
  SXL_TRY(check_size(count, ALL_FIELDS & ~OPTIONAL_FIELDS, memory));
  sxl_particles *created = sxl_object_create(&sxl_particles_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->count = count;
  created->mass0 = mass0;
  created->q0 = q0;
  created->present = ALL_FIELDS & ~OPTIONAL_FIELDS;

  for (int field = 0; field < SXL_FIELDS; ++field) {
    struct sxl_mirror *buffer = &created->fields[field];
    buffer->traffic = &created->traffic;
    if (!(OPTIONAL_FIELDS & FIELD_BIT(field)) &&
        sxl_mirror_reserve(buffer, count, sizeof(double)) != SXL_OK) {
      sxl_particles_release(created);
      return SXL_ERROR_MEMORY;
    }
  }
  *particles = created;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_create(int64_t count, double p0c, double mass0, double q0,
                                        sxl_particles **particles) {
  SXL_CHECK_POINTER(particles);
  SXL_TRY(sxl_check_reference((struct sxl_reference){p0c, mass0, q0}));
  sxl_particles *created = NULL;
  SXL_TRY(sxl_particles_allocate(count, mass0, q0, sxl_host_memory(), &created));
  created->edited = ALL_FIELDS;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    fill_with_default(created, field);
  }
  for (int64_t i = 0; i < count; ++i) {
    sxl_reals(created, FIELD_P0C)[i] = p0c;
    sxl_integers(created, FIELD_PARTICLE_ID)[i] = i;
  }
  *particles = created;
  return SXL_OK;
}

_Static_assert((int)SXL_VACANT == SXL_STATE_ABSENT && -CAUSE_EMITTING == SXL_STATE_EMITTING &&
                   -CAUSE_BACKWARD == SXL_STATE_BACKWARD,
               "the header and the kernels must agree on the states");

SXL_EXPORT void sxl_particles_retain(sxl_particles *particles) {
  sxl_object_retain(particles, &sxl_particles_class);
}

SXL_EXPORT void sxl_particles_release(sxl_particles *particles) {
  sxl_object_release(particles, &sxl_particles_class);
}

SXL_EXPORT int32_t sxl_particles_count(const sxl_particles *particles, int64_t *count) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(count);
  *count = particles->count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_particles_get_species(const sxl_particles *particles, double *mass0,
                                             double *q0) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(mass0);
  SXL_CHECK_POINTER(q0);
  *mass0 = particles->mass0;
  *q0 = particles->q0;
  return SXL_OK;
}

int32_t sxl_particles_check_device(const sxl_particles *particles, enum sxl_field field,
                                   const struct sxl_space *space) {
  const struct sxl_mirror *mirror = &particles->fields[field];
  if (sxl_is_same_memory(mirror->space, space)) {
    return SXL_OK;
  }
  SXL_CHECK(
      !mirror->borrowed_on_device, SXL_ERROR_BUSY,
      "the field '%s' is a wrapped array on %s, so use that device alone, or a copy of the set",
      sxl_fields[field].name, mirror->space->name);
  return SXL_FAIL(SXL_ERROR_BUSY,
                  "the field '%s' has a view on another controller's device; end it first",
                  sxl_fields[field].name);
}

int32_t sxl_particles_check_free(const sxl_particles *particles, const struct sxl_space *space) {
  SXL_CHECK(particles->mapped == 0, SXL_ERROR_BUSY, "the particle set is mapped; unmap it first");
  for (int field = 0; particles->pinned != 0 && field < SXL_FIELDS; ++field) {
    SXL_TRY(particles->pinned & FIELD_BIT(field)
                ? sxl_particles_check_device(particles, field, space)
                : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_particles_fetch(sxl_particles *particles, unsigned fields, struct sxl_space *space) {
  if (space != NULL) {
    SXL_TRY(sxl_particles_check_free(particles, space));
  }
  SXL_TRY(sxl_particles_add_fields(particles, fields));
  for (int field = 0; fields >> field != 0; ++field) {
    if (fields & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_fetch(&particles->fields[field], space));
    }
  }
  return SXL_OK;
}
