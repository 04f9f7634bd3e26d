/* Keeps a job's line and its variants compiled, and checks what they must share. */
#include "base/memory.h"
#include "compiler/elements/binning.h"
#include "tracking/job/footprint.h"

#include <string.h>

static void free_variant(struct sxl_variant *variant) {
  sxl_code_free(&variant->code);
  sxl_elements_release(variant->elements);
  free(variant);
}

void sxl_ensemble_free(struct sxl_ensemble *ensemble) {
  for (int64_t i = 0; i < ensemble->count; ++i) {
    free_variant(ensemble->added[i]);
  }
  free(ensemble->added);
  for (int pool = 0; pool < SXL_POOLS; ++pool) {
    sxl_mirror_free(&ensemble->pools[pool]);
  }
  free(ensemble->superinstructions.source.data);
  free(ensemble->functions);
  *ensemble = (struct sxl_ensemble){0};
}

static int32_t check_independence(const struct sxl_code *code) {
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    const struct sxl_monitor *monitor = &code->monitors[i];
    SXL_CHECK(!monitor->sampling.calls, SXL_ERROR_UNSUPPORTED,
              "element '%s' (%s) acts on a whole set, and would mix the variants; give each a job "
              "of its own",
              monitor->element->name, monitor->element->type->name);
  }
  return SXL_OK;
}

static bool has_monitor(const struct sxl_code *code, int64_t index,
                        const struct sxl_monitor *like) {
  if (index >= code->monitor_count) {
    return false;
  }
  const struct sxl_monitor *own = &code->monitors[index];
  if (own->binning != NULL || like->binning != NULL) {
    return own->place == like->place && own->binning != NULL && like->binning != NULL &&
           own->binning->digest == like->binning->digest;
  }
  return own->place == like->place && own->sampling.moments == like->sampling.moments &&
         own->sampling.by_variant == like->sampling.by_variant &&
         own->sampling.collective.kind == like->sampling.collective.kind &&
         memcmp(&own->sampling.sampler, &like->sampling.sampler, sizeof like->sampling.sampler) ==
             0;
}

/* A set has one record for each monitor, in which all variants store their samples. And one launch
 * ends at the same barrier in all. */
static int32_t check_monitors(const struct sxl_code *code, const struct sxl_code *first) {
  for (int64_t i = 0; i < code->monitor_count || i < first->monitor_count; ++i) {
    const bool own =
        i >= first->monitor_count ||
        (i < code->monitor_count && code->monitors[i].place <= first->monitors[i].place);
    const struct sxl_monitor *monitor = own ? &code->monitors[i] : &first->monitors[i];
    SXL_CHECK(has_monitor(own ? first : code, i, monitor), SXL_ERROR_ARGUMENT,
              "variants must share their monitors and their kinds of collective element, but %s "
              "has none like '%s' at index %" PRId64,
              own ? "variant 0" : "this one", monitor->element->name, monitor->place);
  }
  return SXL_OK;
}

static const char *source_elements_of(const struct sxl_code *code) {
  return code->users.source_elements.length > 0 ? code->users.source_elements.data : "no element";
}

static int32_t check_likeness(const struct sxl_code *code, const struct sxl_code *first) {
  SXL_CHECK(code->count == first->count, SXL_ERROR_ARGUMENT,
            "its line has %" PRId64 " places, but that of variant 0 has %" PRId64, code->count,
            first->count);
  SXL_CHECK(code->speed_of_light == first->speed_of_light, SXL_ERROR_ARGUMENT,
            "its option speed_of_light differs from that of variant 0");
  SXL_CHECK(code->frozen == first->frozen, SXL_ERROR_ARGUMENT,
            "its option freeze_zeta or freeze_energy differs from that of variant 0");
  SXL_TRY(check_independence(code));
  SXL_TRY(check_monitors(code, first));
  SXL_CHECK(strcmp(sxl_text_string(&code->users.source), sxl_text_string(&first->users.source)) ==
                0,
            SXL_ERROR_UNSUPPORTED,
            "variants share one kernel, but the source of its UserElements (%s) differs from that "
            "of variant 0 (%s)",
            source_elements_of(code), source_elements_of(first));
  return SXL_OK;
}

static int32_t compile_variant(sxl_job *job, struct sxl_variant *variant) {
  const int64_t build = variant->code.build;
  sxl_elements_lock(variant->elements);
  const double start = sxl_now();
  const int32_t status = sxl_code_prepare(&variant->code, variant->elements);
  job->profile.lower_seconds += sxl_now() - start;
  SXL_TRY(sxl_elements_unlock(variant->elements, status));
  for (int64_t set = 0; variant->code.build != build && set < job->beam_count; ++set) {
    job->beams[set].seconds_per_turn = 0.0;
  }
  return check_likeness(&variant->code, &job->code);
}

static void add_needs(struct sxl_needs *needs, const struct sxl_code *code) {
  const struct sxl_users *users = &code->users;
  sxl_op_set_add(&needs->used_ops, &code->used_ops);
  needs->builds += code->build;
  needs->values_per_turn += code->schedule.values_per_turn;
  if (code->most_secondaries > needs->most_secondaries) {
    needs->emitting_element = code->emitting_element;
    needs->most_secondaries = code->most_secondaries;
  }
  needs->lacks_source = users->lacks_source != NULL ? users->lacks_source : needs->lacks_source;
  needs->lacks_function =
      users->lacks_function != NULL ? users->lacks_function : needs->lacks_function;
  needs->untrusted = users->untrusted != NULL ? users->untrusted : needs->untrusted;
}

static int32_t register_code(sxl_job *job, struct sxl_code *code) {
  add_needs(&job->ensemble.needs, code);
  return job->device->backend->builds_kernels
             ? sxl_mark_superinstructions(&job->ensemble.superinstructions, code)
             : SXL_OK;
}

static int32_t list_functions(sxl_job *job) {
  struct sxl_ensemble *ensemble = &job->ensemble;
  int64_t listed = 0;
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    const struct sxl_users *users = &sxl_variant_code(job, variant)->users;
    SXL_RESERVE(ensemble->functions, ensemble->function_capacity, listed + users->count + 1);
    if (variant > 0) {
      ensemble->added[variant - 1]->first_function = listed;
    }
    for (int64_t i = 0; i < users->count; ++i) {
      ensemble->functions[listed++] = users->functions[i];
    }
  }
  return SXL_OK;
}

static int32_t compile_own_line(sxl_job *job) {
  sxl_elements_lock(job->elements);
  const double start = sxl_now();
  int32_t status = sxl_code_prepare(&job->code, job->elements);
  job->profile.lower_seconds += sxl_now() - start;
  for (int64_t set = 0; status == SXL_OK && set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    if (beam->records.build != job->code.build) {
      beam->epoch = SXL_NONE;
      beam->seconds_per_turn = 0.0;
      status = sxl_records_update(&beam->records, &job->code, beam->particles->count,
                                  sxl_memory_for_records(job, beam));
    }
  }
  return sxl_variant_prefix_error(job, 0, sxl_elements_unlock(job->elements, status));
}

static int32_t follow_variants(sxl_job *job) {
  for (int64_t set = 0; set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    if (beam->records.variants < sxl_variant_count(job)) {
      SXL_TRY(sxl_records_add_variants(&beam->records, sxl_variant_count(job),
                                       sxl_memory_for_records(job, beam)));
    }
    for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
      SXL_TRY(sxl_collective_records_update(&beam->records.collectives[variant],
                                            sxl_variant_code(job, variant)));
    }
  }
  return SXL_OK;
}

int32_t sxl_job_compile(sxl_job *job) {
  SXL_TRY(compile_own_line(job));
  struct sxl_ensemble *ensemble = &job->ensemble;
  ensemble->needs = (struct sxl_needs){0};
  SXL_TRY(register_code(job, &job->code));
  if (ensemble->count == 0) {
    return follow_variants(job);
  }
  SXL_TRY(sxl_variant_prefix_error(job, 0, check_independence(&job->code)));
  for (int64_t i = 0; i < ensemble->count; ++i) {
    SXL_TRY(sxl_variant_prefix_error(job, i + 1, compile_variant(job, ensemble->added[i])));
    SXL_TRY(register_code(job, &ensemble->added[i]->code));
  }
  SXL_TRY(list_functions(job));
  return follow_variants(job);
}

int32_t sxl_ensemble_add(sxl_job *job, sxl_elements *elements, int64_t *number) {
  struct sxl_ensemble *ensemble = &job->ensemble;
  SXL_RESERVE(ensemble->added, ensemble->capacity, ensemble->count + 1);
  struct sxl_variant *variant = NULL;
  SXL_NEW(variant, 1);
  variant->elements = sxl_object_retain(elements, &sxl_elements_class);
  int32_t status = compile_own_line(job);
  if (status == SXL_OK) {
    status = check_independence(&job->code);
  }
  if (status == SXL_OK) {
    status = sxl_variant_prefix_error(job, sxl_variant_count(job), compile_variant(job, variant));
  }
  if (status != SXL_OK) {
    free_variant(variant);
    return status;
  }
  ensemble->added[ensemble->count++] = variant;
  if (number != NULL) {
    *number = ensemble->count;
  }
  return SXL_OK;
}
