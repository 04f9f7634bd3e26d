/* The Accelerator Toolbox's DeltaQ. */
#include "kernels/maps/at_detuning.h"
#include "compiler/elements/at_parts.h"

#include <math.h>

static struct sxl_array optics_of(const struct sxl_at_element *at, enum sxl_attribute_id plain,
                                  enum sxl_attribute_id damped) {
  return sxl_array(at->element, at->is_damped ? damped : plain);
}

static double beta_of(const struct sxl_at_element *at, int plane) {
  const struct sxl_array beta = optics_of(at, ATTR_AT_BETA, ATTR_AT_BETA_RAD);
  return beta.count > 0 ? sxl_entry(beta, plane) : 1.0;
}

int32_t sxl_at_check_detuning(struct sxl_emitter *out, struct sxl_at_element *at) {
  (void)out;
  SXL_CHECK(beta_of(at, 0) > 0.0 && beta_of(at, 1) > 0.0, SXL_ERROR_ARGUMENT,
            "%s must have two positive entries", at->is_damped ? "BetaRad" : "Beta");
  return SXL_OK;
}

/* Writes the operands of the betatron op for one plane, and returns their end. */
static double *write_plane(double *words, const struct sxl_at_element *at, int plane) {
  const struct sxl_array detuning = sxl_array(at->element, ATTR_AT_DETUNING);
  const struct sxl_array series[] = {sxl_array(at->element, ATTR_AT_CHROM_X),
                                     sxl_array(at->element, ATTR_AT_CHROM_Y)};
  words[BETATRON_ALPHA_IN] = words[BETATRON_ALPHA_OUT] =
      sxl_entry(optics_of(at, ATTR_AT_ALPHA, ATTR_AT_ALPHA_RAD), plane);
  words[BETATRON_ROOT_BETA_IN] = words[BETATRON_ROOT_BETA_OUT] = sqrt(beta_of(at, plane));
  words[BETATRON_DETUNING_X] = sxl_entry(detuning, plane);
  words[BETATRON_DETUNING_Y] = sxl_entry(detuning, plane + 1);
  words += BETATRON_TUNE;
  const int64_t highest = series[0].count > series[1].count ? series[0].count : series[1].count;
  for (int power = (int)highest; power > 0; --power) {
    *words++ = sxl_entry(series[plane], power - 1) / sxl_factorial(power);
  }
  *words++ = 0.0;
  return words;
}

void sxl_at_emit_detuning(struct sxl_emitter *out, const struct sxl_at_element *at) {
  /* AT reads the entries of Dispersion for x, y, px and py, in that order. */
  static const int entries[] = {[AT_X] = 0, [AT_Y] = 1, [AT_PX] = 2, [AT_PY] = 3};
  double words[AT_DETUNING_PATH + SXL_MAX_TERMS + 2 * (BETATRON_TUNE + SXL_MAX_TERMS)];
  for (int i = AT_X; i <= AT_PY; ++i) {
    words[AT_DETUNING_DISPERSION + i] =
        sxl_entry(optics_of(at, ATTR_AT_DISPERSION, ATTR_AT_DISPERSION_RAD), entries[i]);
  }
  const struct sxl_array compaction = sxl_array(at->element, ATTR_AT_ALPHAC);
  double *end = words + AT_DETUNING_PATH;
  for (int64_t i = compaction.count - 1; i > 0; --i) {
    *end++ = out->circumference * compaction.values[i];
  }
  words[AT_DETUNING_PATH_TERMS] = (double)(end - words - AT_DETUNING_PATH);
  end = write_plane(write_plane(end, at, 0), at, 1);
  sxl_emit_canonical(out, OP_AT_DETUNING, (struct sxl_operands){words, (int)(end - words)});
}
