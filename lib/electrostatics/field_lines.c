#include "electrostatics/field_lines.h"

#include "base/memory.h"
#include "base/text.h"
#include "kernels/electrostatics/line_tracer.h"

#include <string.h>

/* A chunk of lines is small enough for one step of them all to be a short launch. */
enum { FEWEST_LINES = 1 << 10, MOST_LINES = 1 << 16, MOST_ATTEMPTS = 32 };
static const double chunk_pairs = 0x1p31;

/* The usual radius and step are fractions of the box's diagonal. The least step is a fraction of
 * the charges' radius. */
static const double usual_radius = 1e-4, usual_step = 1e-2, least_step = 1e-6;

struct point {
  int64_t line;
  double position[SXL_AXES];
};

struct tracer {
  struct sxl_direct_sum *sum;
  struct sxl_field_lines_pass settings;
  struct sxl_pass pass;
  struct sxl_mirror states, trails;
  const double *seeds;
  struct sxl_field_line *ended; /* By seed, for all tracers. */
  struct point *points;         /* In the order in which launches gave them. */
  int64_t point_count, point_capacity;
};

static int32_t configure(struct sxl_field_lines_pass *settings, const struct sxl_tracing *tracing,
                         double softening) {
  for (int a = 0; a < SXL_AXES; ++a) {
    settings->low[a] = tracing->bounds[a];
    settings->high[a] = tracing->bounds[SXL_AXES + a];
    SXL_CHECK(settings->low[a] < settings->high[a], SXL_ERROR_ARGUMENT,
              "the bounds in %c are %s and %s, but the first must be less", "xyz"[a],
              sxl_format_real(settings->low[a]).text, sxl_format_real(settings->high[a]).text);
  }
  const double diagonal = sqrt(squared_gap(settings->low, settings->high));
  const double radius =
      tracing->charge_radius > 0.0 ? tracing->charge_radius : usual_radius * diagonal;
  const double capture = fmax(radius, softening);
  settings->sense = tracing->backward ? -1.0 : 1.0;
  settings->capture_distance = sqrt(capture * capture + softening * softening);
  settings->angle = tracing->max_angle;
  settings->least_step = fmax(least_step * fmin(radius, diagonal), DBL_MIN);
  settings->longest_step = tracing->max_step > 0.0 ? tracing->max_step : usual_step * diagonal;
  settings->most_points = tracing->max_points;
  return SXL_OK;
}

/* Keeps the new points, and leaves only the lines that go on. */
static int32_t collect(struct tracer *tracer, int32_t attempts) {
  const int64_t count = tracer->settings.count;
  SXL_TRY(sxl_mirror_peek(&tracer->states, (size_t)count * sizeof(struct sxl_field_line)));
  SXL_TRY(sxl_mirror_peek(&tracer->trails, (size_t)(count * attempts) * SXL_AXES * sizeof(double)));
  SXL_RESERVE(tracer->points, tracer->point_capacity, tracer->point_count + count * attempts);
  struct sxl_field_line *lines = tracer->states.host;
  const double *trails = tracer->trails.host;
  tracer->settings.count = 0;
  for (int64_t i = 0; i < count; ++i) {
    for (int32_t fresh = 0; fresh < lines[i].fresh_points; ++fresh) {
      struct point *point = &tracer->points[tracer->point_count++];
      point->line = lines[i].seed;
      memcpy(point->position, trails + (i * attempts + fresh) * SXL_AXES, sizeof point->position);
    }
    if (lines[i].end == LINE_GOES_ON) {
      lines[tracer->settings.count++] = lines[i];
    } else {
      tracer->ended[lines[i].seed] = lines[i];
    }
  }
  return SXL_OK;
}

static int32_t trace(struct tracer *tracer, int64_t begin, int64_t end) {
  struct sxl_field_lines_pass *settings = &tracer->settings;
  const double charges = (double)tracer->sum->count + 1.0;
  const int64_t chunk = (int64_t)fmin(fmin(fmax(chunk_pairs / charges, FEWEST_LINES), MOST_LINES),
                                      (double)(end - begin));
  SXL_TRY(sxl_mirror_reserve(&tracer->states, chunk, sizeof(struct sxl_field_line)));
  SXL_TRY(sxl_mirror_reserve(&tracer->trails, chunk * MOST_ATTEMPTS, SXL_AXES * sizeof(double)));
  int32_t attempts = 1;
  for (int64_t next = begin; next < end || settings->count > 0;) {
    /* New lines take the places of those that have ended. */
    for (; next < end && settings->count < chunk; ++next) {
      struct sxl_field_line *line =
          (struct sxl_field_line *)tracer->states.host + settings->count++;
      *line = (struct sxl_field_line){.seed = next};
      memcpy(line->position, tracer->seeds + next * SXL_AXES, sizeof line->position);
    }
    sxl_mirror_wrote(&tracer->states, NULL);
    settings->attempts = attempts;
    tracer->pass.items = settings->count;
    tracer->pass.cost = charges * attempts * RUNGE_KUTTA_STAGES * SXL_PAIR_INSTRUCTIONS;
    SXL_TRY(sxl_direct_sum_launch(tracer->sum, &tracer->pass, &attempts, MOST_ATTEMPTS));
    SXL_TRY(collect(tracer, settings->attempts));
  }
  return SXL_OK;
}

static int32_t trace_share(void *tracers, int64_t member, int64_t begin, int64_t end) {
  struct tracer *tracer = (struct tracer *)tracers + member;
  const int64_t earlier_points = tracer->point_count;
  const int32_t status = trace(tracer, begin, end);
  tracer->point_count = status == SXL_OK ? tracer->point_count : earlier_points;
  return status;
}

/* Several devices first trace small parts, from which the load balancer learns their speeds. */
static int32_t trace_all(struct sxl_balancer *balancer, struct tracer *tracers, int64_t count) {
  const struct sxl_work work = {.run = trace_share, .context = tracers, .cost = 1.0};
  int64_t begin = 0;
  for (int64_t divisor = balancer->count > 1 ? 64 : 1; divisor > 0; divisor /= 8) {
    SXL_TRY(sxl_balancer_run(balancer, &work, begin, count / divisor));
    begin = count / divisor;
  }
  return SXL_OK;
}

static int32_t tabulate(const struct tracer *tracers, int64_t tracer_count, const int64_t *labels,
                        int64_t count, struct sxl_table_builder *table) {
  static const char *const end_names[] = {[LINE_AT_CHARGE] = "charge",
                                          [LINE_AT_BOUNDARY] = "boundary",
                                          [LINE_AT_NULL] = "null",
                                          [LINE_TOO_LONG] = "max_points"};
  int64_t point_count = 0;
  for (int64_t i = 0; i < tracer_count; ++i) {
    point_count += tracers[i].point_count;
  }
  double *points = sxl_table_add_reals(table, "points", SXL_SHAPE(point_count, SXL_AXES));
  int64_t *first = sxl_table_add_integers(table, "first", SXL_SHAPE(count + 1));
  int64_t *charges = sxl_table_add_integers(table, "charge", SXL_SHAPE(count));
  const int64_t ends = sxl_table_add_texts(table, "end", count);
  SXL_TRY(table->status);
  int64_t total = 0;
  for (int64_t i = 0; i < count; ++i) {
    const struct sxl_field_line *line = &tracers->ended[i];
    charges[i] = line->end == LINE_AT_CHARGE ? labels[line->charge] : SXL_NONE;
    sxl_table_set_text(table, ends, i, end_names[line->end]);
    /* This is the line's next free row, and so becomes the first of the line after it. */
    first[i + 1] = total;
    total += line->points;
  }
  for (const struct tracer *tracer = tracers; tracer < tracers + tracer_count; ++tracer) {
    for (int64_t i = 0; i < tracer->point_count; ++i) {
      const struct point *point = &tracer->points[i];
      memcpy(points + first[point->line + 1]++ * SXL_AXES, point->position, sizeof point->position);
    }
  }
  return table->status;
}

static int32_t set_up(struct tracer *tracer, const struct sxl_tracing *tracing, int64_t count) {
  tracer->pass = (struct sxl_pass){
      .kind = SXL_PASS_FIELD_LINES,
      SXL_SETTINGS(tracer->settings),
      .arrays = {[LINES_STATES] = &tracer->states, [LINES_TRAILS] = &tracer->trails},
      .written = ARRAY_BIT(LINES_STATES) | ARRAY_BIT(LINES_TRAILS)};
  SXL_TRY(configure(&tracer->settings, tracing, tracer->sum->softening));
  for (int64_t i = 0; i < count; ++i) {
    SXL_CHECK(is_in_box(&tracer->settings, tracer->seeds + i * SXL_AXES), SXL_ERROR_ARGUMENT,
              "seed %" PRId64 " lies outside the bounds", i);
  }
  return sxl_direct_sum_prepare(tracer->sum, tracing->bounds, 2, &tracer->settings.charge_range,
                                &tracer->pass);
}

int32_t sxl_trace_field_lines(struct sxl_balancer *balancer, struct sxl_direct_sum *sums,
                              const int64_t *labels, const struct sxl_tracing *tracing,
                              const double *seeds, int64_t count, struct sxl_table_builder *table) {
  struct tracer *tracers = NULL;
  SXL_NEW(tracers, balancer->count);
  struct sxl_field_line *ended = sxl_allocate(count, sizeof *ended);
  int32_t status = ended != NULL ? SXL_OK : SXL_ERROR_MEMORY;
  for (int64_t i = 0; status == SXL_OK && i < balancer->count; ++i) {
    tracers[i] = (struct tracer){.sum = &sums[i], .seeds = seeds, .ended = ended};
    status = set_up(&tracers[i], tracing, count);
  }
  if (status == SXL_OK) {
    status = trace_all(balancer, tracers, count);
  }
  if (status == SXL_OK) {
    status = tabulate(tracers, balancer->count, labels, count, table);
  }
  for (int64_t i = 0; i < balancer->count; ++i) {
    sxl_mirror_free(&tracers[i].states);
    sxl_mirror_free(&tracers[i].trails);
    free(tracers[i].points);
  }
  free(ended);
  free(tracers);
  return status;
}
