/* The life of a particle set, and exclusive use of it. */
#include "particles/particles.h"

#include "base/memory_limit.h"
#include "base/options.h"
#include "lattice/elements.h"

#include <float.h>
#include <string.h>

static void finalize(struct sxl_object *object) {
  sxl_particles *particles = (sxl_particles *)object;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    sxl_mirror_free(&particles->fields[field]);
  }
  pthread_mutex_destroy(&particles->mutex);
}

const struct sxl_class sxl_particles_class = {"sxl_particles", finalize};

int32_t sxl_particles_allocate(int64_t count, double mass0, double q0, int64_t memory,
                               sxl_particles **particles) {
  SXL_TRY(sxl_check_range("the number of particles", (double)count, 0, SXL_MAX_PARTICLES, true));
  SXL_TRY(
      sxl_check_memory("the particle set", (double)count * SXL_FIELDS * sizeof(double), memory));
  sxl_particles *created = sxl_object_create(&sxl_particles_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->count = count;
  created->mass0 = mass0;
  created->q0 = q0;

  for (int field = 0; field < SXL_FIELDS; ++field) {
    struct sxl_mirror *buffer = &created->fields[field];
    buffer->traffic = &created->traffic;
    if (sxl_mirror_reserve(buffer, count, sizeof(double)) != SXL_OK) {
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
    memset(created->fields[field].host, 0, created->fields[field].bytes);
    sxl_mirror_wrote(&created->fields[field], NULL);
  }
  for (int64_t i = 0; i < count; ++i) {
    sxl_reals(created, FIELD_P0C)[i] = p0c;
    sxl_reals(created, FIELD_MASS_RATIO)[i] = 1.0;
    sxl_reals(created, FIELD_CHARGE_RATIO)[i] = 1.0;
    sxl_reals(created, FIELD_WEIGHT)[i] = 1.0;
    sxl_integers(created, FIELD_PARTICLE_ID)[i] = i;
    sxl_integers(created, FIELD_STATE)[i] = SXL_STATE_ALIVE;
    sxl_integers(created, FIELD_PARENT_ID)[i] = SXL_NONE;
  }
  *particles = created;
  return SXL_OK;
}

_Static_assert((int)SXL_VACANT == SXL_STATE_ABSENT && -CAUSE_EMITTING == SXL_STATE_EMITTING &&
                   -CAUSE_BACKWARD == SXL_STATE_BACKWARD,
               "the header and the kernels must agree on the states");

static int32_t copy_claimed(sxl_particles *particles, int64_t count, bool slots,
                            sxl_particles **copy) {
  SXL_TRY(sxl_particles_fetch(particles, ALL_FIELDS, NULL));
  SXL_TRY(sxl_particles_create(count, particles->mass0, particles->mass0, particles->q0, copy));
  (*copy)->slots = slots;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    memcpy((*copy)->fields[field].host, particles->fields[field].host,
           (size_t)particles->count * sizeof(double));
  }
  for (int64_t i = particles->count; i < count; ++i) {
    sxl_integers(*copy, FIELD_STATE)[i] = SXL_STATE_ABSENT;
    sxl_integers(*copy, FIELD_PARTICLE_ID)[i] = SXL_NONE;
  }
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

int32_t sxl_particles_fetch(sxl_particles *particles, unsigned fields, struct sxl_space *space) {
  if (space != NULL) {
    SXL_TRY(sxl_particles_check_free(particles, space));
  }
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      SXL_TRY(sxl_mirror_fetch(&particles->fields[field], space));
    }
  }
  return SXL_OK;
}

/* Coordinates need no rule: a particle whose coordinates are not finite is lost at once. */
static const struct rule {
  enum sxl_field field;
  double minimum, maximum;
} rules[] = {{FIELD_P0C, DBL_MIN, 1e60},
             {FIELD_MASS_RATIO, DBL_MIN, 1e60},
             {FIELD_CHARGE_RATIO, -1e60, 1e60},
             {FIELD_WEIGHT, 0, 1e60},
             {FIELD_AT_TURN, 0, 1e15}};

static int32_t check_rule(const sxl_particles *particles, const struct rule *rule, int64_t index) {
  const double value = (int)rule->field < SXL_REAL_FIELDS
                           ? sxl_reals(particles, rule->field)[index]
                           : (double)sxl_integers(particles, rule->field)[index];
  const int64_t state = sxl_integers(particles, FIELD_STATE)[index];
  if ((value >= rule->minimum && value <= rule->maximum) ||
      (state <= 0 && state != SXL_STATE_EMITTING)) {
    return SXL_OK;
  }
  return sxl_check_range(sxl_fields[rule->field].name, value, rule->minimum, rule->maximum, false);
}

int32_t sxl_particle_validate(const sxl_particles *particles, int64_t index) {
  for (int64_t i = 0; i < SXL_COUNT_OF(rules); ++i) {
    SXL_TRY(check_rule(particles, &rules[i], index));
  }
  return SXL_OK;
}

static int32_t apply_rule(sxl_particles *particles, const struct rule *rule) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(rule->field) | FIELD_BIT(FIELD_STATE), NULL));
  for (int64_t i = 0; i < particles->count; ++i) {
    if (check_rule(particles, rule, i) != SXL_OK) {
      sxl_error_prefix("particle %" PRId64 ": ", i);
      return SXL_ERROR_ARGUMENT;
    }
  }
  return SXL_OK;
}

int32_t sxl_particles_validate(sxl_particles *particles) {
  for (size_t i = 0; i < sizeof rules / sizeof *rules; ++i) {
    if (particles->edited & (FIELD_BIT(rules[i].field) | FIELD_BIT(FIELD_STATE))) {
      SXL_TRY(apply_rule(particles, &rules[i]));
    }
  }
  particles->edited = 0;
  return SXL_OK;
}
