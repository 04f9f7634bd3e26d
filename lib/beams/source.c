/* The sxl_source handle. */
#include "beams/source.h"

#include "base/arithmetic.h"
#include "base/locks.h"
#include "base/name_list.h"
#include "base/options.h"
#include "tracking/slots/queue.h"

static const char *const shape_names[SXL_BEAM_SHAPES] = {
    [SHAPE_GAUSSIAN] = "gaussian",  [SHAPE_WATERBAG] = "waterbag", [SHAPE_KV] = "kv",
    [SHAPE_HALO] = "halo",          [SHAPE_PENCIL] = "pencil",     [SHAPE_POLAR] = "polar",
    [SHAPE_CARTESIAN] = "cartesian"};

struct sxl_source {
  struct sxl_object object;
  pthread_mutex_t mutex;
  struct sxl_beam_description beam;
};

static void finalize(struct sxl_object *object) {
  pthread_mutex_destroy(&((sxl_source *)object)->mutex);
}

static const struct sxl_class source_class = {"sxl_source", finalize};

static int32_t find_shape(const char *name, enum sxl_beam_shape *shape) {
  const struct sxl_name_list names = SXL_STRINGS(shape_names, SXL_BEAM_SHAPES);
  *shape = (enum sxl_beam_shape)sxl_index_of(names, name);
  SXL_CHECK_LISTING(*shape < SXL_BEAM_SHAPES, names, SXL_ERROR_NOT_FOUND,
                    "there is no beam '%s'; the beams are ", name);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_source_create(const char *shape, double p0c, double mass0, double q0,
                                     sxl_source **source) {
  SXL_CHECK_POINTER(shape);
  SXL_CHECK_POINTER(source);
  struct sxl_beam_description beam = {.reference = {p0c, mass0, q0}};
  SXL_TRY(find_shape(shape, &beam.shape));
  SXL_TRY(sxl_check_reference(beam.reference));
  SXL_RESET_OPTIONS(beam.options, sxl_source_options);
  sxl_source *created = sxl_object_create(&source_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->beam = beam;
  *source = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_source_retain(sxl_source *source) {
  sxl_object_retain(source, &source_class);
}

SXL_EXPORT void sxl_source_release(sxl_source *source) {
  sxl_object_release(source, &source_class);
}

static bool shape_has(enum sxl_beam_shape shape, int option) {
  if (option < SOURCE_SPANS) {
    return true;
  }
  const bool polar = option - SOURCE_SPANS >= 2 * SPAN_VALUES;
  const bool count = (option - SOURCE_SPANS) % SPAN_VALUES == SPAN_VALUES - 1;
  return polar ? shape == SHAPE_POLAR
               : shape == SHAPE_CARTESIAN ||
                     (!count && (shape == SHAPE_HALO || shape == SHAPE_PENCIL));
}

SXL_EXPORT int32_t sxl_source_set_option(sxl_source *source, const char *name, double value) {
  SXL_CHECK_HANDLE(source, source_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(sxl_source_options, name, value, &option));
  SXL_CHECK(shape_has(source->beam.shape, option), SXL_ERROR_ARGUMENT,
            "a %s beam has no use for %s", shape_names[source->beam.shape], name);
  sxl_lock(&source->mutex);
  source->beam.options[option] = value;
  sxl_unlock(&source->mutex);
  return SXL_OK;
}

struct sxl_beam_description sxl_source_beam(const sxl_source *source) {
  sxl_lock(&source->mutex);
  const struct sxl_beam_description beam = source->beam;
  sxl_unlock(&source->mutex);
  return beam;
}

SXL_EXPORT int32_t sxl_source_get_option(const sxl_source *source, const char *name,
                                         double *value) {
  SXL_CHECK_HANDLE(source, source_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(sxl_source_options, name, &option));
  *value = sxl_source_beam(source).options[option];
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_source_match(sxl_source *source, const sxl_optics *optics, int64_t index) {
  SXL_CHECK_HANDLE(source, source_class);
  struct sxl_beam_description beam = sxl_source_beam(source);
  beam.match = (struct sxl_match){0};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_find_match(optics, index, &beam);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(status);
  sxl_lock(&source->mutex);
  source->beam.match = beam.match;
  source->beam.options[SOURCE_PLACE] = (double)index;
  sxl_unlock(&source->mutex);
  return SXL_OK;
}

int32_t sxl_source_describe(const sxl_source *source, int64_t begin, int64_t end,
                            struct sxl_primaries *primaries) {
  SXL_CHECK_HANDLE(source, source_class);
  SXL_CHECK(begin >= 0 && begin <= end && end <= SXL_PRIMARY_IDS, SXL_ERROR_ARGUMENT,
            "[%" PRId64 ", %" PRId64 ") is not a range of ids from 0 to 2^62", begin, end);
  const struct sxl_beam_description beam = sxl_source_beam(source);
  for (int option = SOURCE_TWISS; beam.match.made && option < SOURCE_SPANS; ++option) {
    SXL_CHECK(sxl_is_source_default(&beam, option), SXL_ERROR_ARGUMENT,
              "%s is set, but the source takes its optics from a ring",
              sxl_source_options[option].name);
  }
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_describe_primaries(&beam, primaries);
  sxl_arithmetic_leave(&callers);
  primaries->pass.first_id = begin;
  primaries->pass.count = end - begin;
  return status;
}

SXL_EXPORT int32_t sxl_source_generate(const sxl_source *source, sxl_controller *controller,
                                       int64_t begin, int64_t end, sxl_particles **particles) {
  SXL_CHECK_HANDLE(source, source_class);
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(particles);
  struct sxl_primaries primaries = {0};
  SXL_TRY(sxl_source_describe(source, begin, end, &primaries));
  return sxl_generate_primaries(controller->devices[0], &primaries, particles);
}

SXL_EXPORT int32_t sxl_job_inject(sxl_job *job, int64_t set, const sxl_source *source,
                                  int64_t begin, int64_t end, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_HANDLE(source, source_class);
  struct sxl_primaries primaries = {0};
  SXL_TRY(sxl_source_describe(source, begin, end, &primaries));
  primaries.pass.position.turn = turn;
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, sxl_queue_primaries(job, set, &primaries, NULL));
}
