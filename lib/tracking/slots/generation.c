#include "tracking/slots/generation.h"

#include "base/arithmetic.h"

#include <string.h>

enum { INSTRUCTIONS_PER_PRIMARY = 500 };

/* One source often fills the slots many times, and its table need reach the device only once. */
static int32_t update_ratios(const struct sxl_primaries *primaries, struct sxl_mirror *ratios) {
  SXL_TRY(sxl_mirror_reserve(ratios, BUCKET_NODES, sizeof(double)));
  if (!ratios->defined ||
      memcmp(ratios->host, (const void *)primaries->ratios, ratios->bytes) != 0) {
    memcpy(ratios->host, primaries->ratios, sizeof primaries->ratios);
    sxl_mirror_wrote(ratios, NULL);
  }
  return SXL_OK;
}

int32_t sxl_make_primaries(struct sxl_device *device, struct sxl_engine *engine,
                           struct sxl_primaries *primaries, int64_t count, sxl_particles *particles,
                           struct sxl_mirror *table, struct sxl_mirror *vacancies,
                           int64_t first_vacancy) {
  struct sxl_primaries_pass settings = primaries->pass;
  settings.count = count;
  settings.first_vacancy = first_vacancy;
  const unsigned fields =
      particles->present | (settings.variant != 0 ? FIELD_BIT(FIELD_VARIANT) : 0);
  struct sxl_pass pass = {.kind = SXL_PASS_PRIMARIES,
                          SXL_SETTINGS(settings),
                          .arrays = {[PRIMARIES_TABLE] = table, [PRIMARIES_VACANCIES] = vacancies},
                          .written = fields,
                          .is_followed = vacancies != NULL,
                          .items = count,
                          .cost = INSTRUCTIONS_PER_PRIMARY};
  SXL_TRY(sxl_pass_fields(device, particles, fields, &pass));
  SXL_TRY(settings.is_listed ? SXL_OK : update_ratios(primaries, table));
  SXL_TRY(sxl_run_pass(device, engine, &pass));
  primaries->pass.first_id += count;
  primaries->pass.count -= count;
  return SXL_OK;
}

static int32_t fill(struct sxl_device *device, struct sxl_primaries *primaries,
                    sxl_particles *particles) {
  struct sxl_engine *engine = NULL;
  SXL_TRY(device->backend->create_engine(device, &engine));
  struct sxl_mirror ratios = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_make_primaries(device, engine, primaries, particles->count, particles,
                                            &ratios, NULL, SXL_NONE);
  sxl_arithmetic_leave(&callers);
  sxl_mirror_free(&ratios);
  device->backend->destroy_engine(engine);
  return status;
}

int32_t sxl_generate_primaries(struct sxl_device *device, struct sxl_primaries *primaries,
                               sxl_particles **particles) {
  sxl_particles *made = NULL;
  SXL_TRY(sxl_particles_allocate(primaries->pass.count, primaries->pass.mass0, primaries->q0,
                                 device->info.memory, &made));
  SXL_TRY(sxl_release_if_failed(made, fill(device, primaries, made)));
  *particles = made;
  return SXL_OK;
}
