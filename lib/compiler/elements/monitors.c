/* Monitors emit no op: they say what to sample at the boundary of a segment. */
#include "base/options.h"
#include "compiler/elements/binning.h"
#include "compiler/elements/lowering.h"

static int64_t integer(const struct sxl_element *element, enum sxl_attribute_id id) {
  return (int64_t)sxl_number(element, id);
}

int32_t sxl_lower_monitor(struct sxl_emitter *out, const struct sxl_element *element) {
  const int64_t id_count = integer(element, ATTR_ID_COUNT);
  SXL_CHECK(id_count > 0 || integer(element, ATTR_FIRST_ID) == 0, SXL_ERROR_ARGUMENT,
            "first_id is set, so id_count must be too");
  out->sampling = (struct sxl_sampling){.moments = integer(element, ATTR_MOMENTS) != 0,
                                        .by_variant = integer(element, ATTR_BY_VARIANT) != 0};
  SXL_CHECK(out->sampling.moments || !out->sampling.by_variant, SXL_ERROR_ARGUMENT,
            "by_variant is set, so moments must be too");
  out->sampling.sampler =
      (struct sxl_sampler){.start = integer(element, ATTR_START),
                           .window = 1,
                           .period = integer(element, ATTR_STRIDE),
                           .rows = integer(element, ATTR_SAMPLES),
                           .rolling = integer(element, ATTR_ROLLING),
                           .first_id = id_count > 0 ? integer(element, ATTR_FIRST_ID) : SXL_NONE,
                           .columns = id_count};
  return SXL_OK;
}

int32_t sxl_lower_particles_monitor(struct sxl_emitter *out, const struct sxl_element *element) {
  const int64_t repetitions = integer(element, ATTR_N_REPETITIONS);
  struct sxl_sampler sampler = {.start = integer(element, ATTR_START_AT_TURN),
                                .first_id = integer(element, ATTR_PART_ID_START)};
  sampler.window = integer(element, ATTR_STOP_AT_TURN) - sampler.start;
  sampler.columns = integer(element, ATTR_PART_ID_END) - sampler.first_id;
  sampler.period = repetitions > 1 ? integer(element, ATTR_REPETITION_PERIOD) : sampler.window;
  SXL_CHECK(sampler.window >= 0, SXL_ERROR_ARGUMENT, "stop_at_turn is before start_at_turn");
  SXL_CHECK(sampler.columns >= 0, SXL_ERROR_ARGUMENT, "part_id_end is before part_id_start");
  SXL_CHECK(sampler.period >= sampler.window, SXL_ERROR_ARGUMENT,
            "repetition_period is %" PRId64 ", which is less than the %" PRId64
            " turns of a window",
            sampler.period, sampler.window);
  SXL_CHECK((double)sampler.window * (double)repetitions <= 1e15, SXL_ERROR_ARGUMENT,
            "n_repetitions asks for more than 1e15 samples");
  sampler.rows = sampler.window * repetitions;
  out->sampling = (struct sxl_sampling){.sampler = sampler};
  return SXL_OK;
}

int32_t sxl_lower_binned_monitor(struct sxl_emitter *out, const struct sxl_element *element) {
  out->sampling = (struct sxl_sampling){.binned = true};
  return sxl_find_binned_turns(element, &out->sampling.sampler);
}

int32_t sxl_lower_last_turns_monitor(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct sxl_sampler sampler = {.window = 1,
                                      .period = integer(element, ATTR_EVERY_N_TURNS),
                                      .rows = integer(element, ATTR_N_LAST_TURNS),
                                      .rolling = 1,
                                      .first_id = integer(element, ATTR_PARTICLE_ID_START),
                                      .columns = integer(element, ATTR_LAST_TURNS_PARTICLES)};
  out->sampling = (struct sxl_sampling){.sampler = sampler, .ends_newest = true};
  return SXL_OK;
}

/* Each place records as a ParticlesMonitor does, and the table joins the places. */
int32_t sxl_lower_multi_element_monitor(struct sxl_emitter *out,
                                        const struct sxl_element *element) {
  SXL_TRY(sxl_lower_particles_monitor(out, element));
  const char *names = sxl_text_of(element, ATTR_OBS_NAMES);
  int64_t locations = *names != '\0';
  for (; *names != '\0'; ++names) {
    locations += *names == ',';
  }
  const struct sxl_array mapping = sxl_array(element, ATTR_AT_ELEMENT_MAPPING);
  const double location = out->place < mapping.count ? mapping.values[out->place] : SXL_NONE;
  SXL_TRY(sxl_check_range("its entry of at_element_mapping, which numbers the obs_names,", location,
                          SXL_NONE, (double)locations - 1.0, true));
  out->sampling.has_locations = true;
  out->sampling.locations = locations;
  out->sampling.location = (int64_t)location;
  return SXL_OK;
}

int32_t sxl_lower_callback(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct sxl_sampler turns = {.start = integer(element, ATTR_START),
                                    .window = 1,
                                    .period = integer(element, ATTR_STRIDE),
                                    .rows = 1,
                                    .rolling = 1};
  out->sampling = (struct sxl_sampling){
      .sampler = turns, .calls = true, .callback = element->callback, .user = element->user};
  return SXL_OK;
}
