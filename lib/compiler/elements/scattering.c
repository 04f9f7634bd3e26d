/* IntrabeamScattering. */
#include "compiler/elements/lowering.h"
#include "compiler/ops/shared_tables.h"

#include <string.h>

static int32_t measure_samples(const struct sxl_element *element, int64_t *count) {
  *count = sxl_array(element, ATTR_RING_OPTICS).count;
  SXL_CHECK(*count % SXL_RING_SAMPLE_WORDS == 0, SXL_ERROR_ARGUMENT,
            "ring_optics has %" PRId64 " entries, but must have %d for each point", *count,
            SXL_RING_SAMPLE_WORDS);
  return SXL_OK;
}

static int32_t fill_samples(const struct sxl_element *element, double *numbers) {
  const struct sxl_array samples = sxl_array(element, ATTR_RING_OPTICS);
  memcpy(numbers, samples.values, (size_t)samples.count * sizeof *numbers);
  return SXL_OK;
}

static const struct sxl_table_format samples_format = {measure_samples, fill_samples};

int32_t sxl_lower_scattering(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct sxl_array local = sxl_array(element, ATTR_LOCAL_NORMALIZER);
  struct sxl_scattering kick = {.strength = sxl_number(element, ATTR_SCATTERING_STRENGTH),
                                .coulomb_log = sxl_number(element, ATTR_COULOMB_LOG),
                                .slice_width = sxl_number(element, ATTR_SLICE_WIDTH),
                                .bets = sxl_number(element, ATTR_SCATTERING_BETS),
                                .bucket_length = sxl_number(element, ATTR_SCATTERING_BUCKET),
                                .samples = sxl_array(element, ATTR_RING_OPTICS).count /
                                           SXL_RING_SAMPLE_WORDS,
                                .revision = element->table_revision};
  if (sxl_array(element, ATTR_RING_OPTICS).count > 0) {
    SXL_CHECK(local.count > 0, SXL_ERROR_ARGUMENT, "it has ring_optics, but no W_matrix");
    SXL_CHECK(out->circumference > 0.0, SXL_ERROR_ARGUMENT,
              "it stands for a turn of its line, whose length is %g", out->circumference);
    double offset = 0.0;
    SXL_TRY(sxl_hold_table(out->tables, element, &samples_format, &offset));
    kick.table = (int64_t)offset;
  }
  for (int i = 0; i < FIELD_ZETA; ++i) {
    for (int j = 0; j < FIELD_ZETA; ++j) {
      kick.normalizer[i][j] = sxl_entry(local, SXL_PHASE_SPACE * i + j);
    }
    kick.dispersion[i] = sxl_entry(local, SXL_PHASE_SPACE * i + FIELD_DELTA);
  }
  sxl_emit_collective(out, (struct sxl_collective){.kind = COLLECTIVE_SCATTERING,
                                                   .length = out->circumference,
                                                   .scattering = kick});
  return SXL_OK;
}
