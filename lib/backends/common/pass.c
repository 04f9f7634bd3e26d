#include "backends/common/pass.h"

#include "kernels/collective/totals.h"

int32_t sxl_run_pass(struct sxl_device *device, struct sxl_engine *engine, struct sxl_pass *pass) {
  for (int array = 0; array < SXL_PASS_ARRAYS; ++array) {
    if (pass->arrays[array] != NULL) {
      SXL_TRY(sxl_mirror_fetch(pass->arrays[array], device->space));
    }
  }
  SXL_TRY(device->backend->run_pass(engine, pass));
  for (int array = 0; array < SXL_PASS_ARRAYS; ++array) {
    if (pass->written & ARRAY_BIT(array)) {
      sxl_mirror_wrote(pass->arrays[array], device->space);
    }
  }
  return SXL_OK;
}

int32_t sxl_clear_words(struct sxl_device *device, struct sxl_engine *engine,
                        struct sxl_mirror *array, int64_t words) {
  const struct sxl_clear_pass settings = {words};
  struct sxl_pass pass = {.kind = SXL_PASS_CLEAR,
                          SXL_SETTINGS(settings),
                          .arrays = {array},
                          .written = ARRAY_BIT(0),
                          .is_followed = true,
                          .items = words,
                          .cost = 1};
  return sxl_run_pass(device, engine, &pass);
}

int32_t sxl_pass_fields(const struct sxl_device *device, sxl_particles *particles, unsigned fields,
                        struct sxl_pass *pass) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    if (fields & FIELD_BIT(field)) {
      pass->arrays[field] = &particles->fields[field];
    }
  }
  return sxl_particles_fetch(particles, fields, device->space);
}
