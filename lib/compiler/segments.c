#include "compiler/segments.h"

#include "compiler/elements/wall.h"
#include "kernels/maps/apertures.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <math.h>

/* Both spacings are counted in ops, so that markers change no bit. Tests of the global limit cost
 * about 2% at this spacing. Short segments keep replays and parts of turns cheap. */
enum { OPS_PER_TEST = 64, OPS_PER_SEGMENT = 1024 };

/* A line with up to SHORT_LINE thick elements takes too little time for its tests to matter. Up to
 * SMALL_RING, a test behind each thick element costs little if a quarter of them are magnets. */
enum { SHORT_LINE = 64, SMALL_RING = 1024 };

/* The part of the limit that a particle must keep within for one test to stand for many. */
#define MARGIN 0.125

static bool has_trait(const sxl_elements *elements, int64_t place, enum sxl_trait trait) {
  return sxl_has_trait(elements->places[place], trait);
}

static bool is_drift(const struct sxl_element *element) {
  const enum sxl_type_id type = sxl_resolve(element)->type->id;
  return type == TYPE_Drift || type == TYPE_DriftExact || type == TYPE_DriftSlice ||
         type == TYPE_DriftExactSlice || sxl_has_trait(element, UNMOVED);
}

bool sxl_tests_every_exit(const sxl_elements *elements) {
  int64_t thick = 0;
  int64_t magnets = 0;
  for (int64_t place = 0; place < elements->count && thick <= SMALL_RING; ++place) {
    if (has_trait(elements, place, THICK)) {
      ++thick;
      magnets += !is_drift(elements->places[place]);
    }
  }
  const bool is_small = thick <= SHORT_LINE || (thick <= SMALL_RING && 4 * magnets >= thick);
  const double limit = elements->options[LINE_GLOBAL_LIMIT];
  return isfinite(limit) && (is_small || limit != sxl_line_options[LINE_GLOBAL_LIMIT].initial);
}

static bool find_wall(struct sxl_line_context line, int64_t place, bool is_fused,
                      struct sxl_wall *wall) {
  int64_t ends[2];
  if (!sxl_find_wall_apertures(line.elements, place, ends) ||
      !sxl_begin_wall(line, place, ends, wall)) {
    return false;
  }
  struct sxl_wall_bounds bounds = {0};
  return sxl_bound_wall(wall, line.elements, &bounds) == SXL_OK &&
         sxl_plan_wall(wall, &bounds, is_fused);
}

static int32_t lower_place(struct sxl_emitter *out, struct sxl_layout layout, int64_t place,
                           bool is_fused) {
  sxl_enter_place(out, layout.line, place);
  struct sxl_wall wall;
  /* The schedule has the walls of its own places. */
  const bool has_wall =
      !sxl_is_scheduled(layout.schedule, place) && find_wall(layout.line, place, is_fused, &wall);
  out->wall = has_wall ? &wall : NULL;
  const int32_t status = sxl_schedule_lower(layout.schedule, layout.line.elements, is_fused, out);
  out->wall = NULL;
  return status;
}

/* The elements since the last test of the limit. */
struct stretch {
  int64_t first_op, exits;
  double length;
};

static struct stretch begin_stretch(struct sxl_emitter *out) {
  out->deflection = out->displacement = 0.0;
  return (struct stretch){.first_op = out->ops};
}

/* The deflection that the emitter does not sum from kicks and changes of frame: that of a bend's
 * field beyond that of its curvature, and maps that may do anything. */
static double hidden_deflection(const struct sxl_element *element) {
  const enum sxl_type_id type = element->type->id;
  if (type == TYPE_FirstOrderTaylorMap || type == TYPE_SecondOrderTaylorMap ||
      type == TYPE_SlopeTaylorMap || type == TYPE_LineSegmentMap || type == TYPE_UserElement ||
      sxl_is_at_map(element)) {
    return INFINITY;
  }
  return fabs((sxl_dipole_strength(element) - sxl_curvature(element)) * sxl_body_length(element));
}

/* A kick or a shift moves a particle whatever its amplitude, so a large one ends the stretch. */
static bool is_due(const struct sxl_emitter *out, struct stretch stretch) {
  return out->ops - stretch.first_op >= OPS_PER_TEST ||
         out->displacement + out->deflection * stretch.length >
             0.5 * out->line->options[LINE_GLOBAL_LIMIT];
}

static void emit_limit_test(struct sxl_emitter *out, struct stretch stretch) {
  const double limit = out->line->options[LINE_GLOBAL_LIMIT];
  const double loss_code = sxl_loss_code(out, CAUSE_GLOBAL_LIMIT);
  if (isfinite(limit) && stretch.exits == 1) {
    sxl_emit_fused(out, OP_GLOBAL_LIMIT, 0,
                   OPERANDS([LIMIT_LOSS_CODE] = loss_code, [LIMIT_BOUND] = limit));
  } else if (isfinite(limit)) {
    sxl_emit_fused(
        out, OP_LIMIT_MARGIN, 0,
        OPERANDS([LIMIT_LOSS_CODE] = loss_code, [LIMIT_BOUND] = limit,
                 [LIMIT_REACH] = MARGIN * stretch.length, [LIMIT_MARGIN] = MARGIN * limit));
  }
}

int32_t sxl_lower_single(struct sxl_emitter *out, struct sxl_layout layout, int64_t place,
                         int32_t *offset) {
  sxl_begin_step(out);
  SXL_TRY(lower_place(out, layout, place, false));
  if (has_trait(layout.line.elements, place, THICK)) {
    emit_limit_test(out, (struct stretch){.exits = 1});
  }
  *offset = sxl_end_step(out);
  return out->status;
}

static bool ends_segment(const sxl_elements *elements, int64_t place) {
  return place == elements->count || sxl_has_own_segment(elements->places[place]);
}

static bool is_last_thick(const sxl_elements *elements, int64_t place) {
  do {
    ++place;
  } while (!ends_segment(elements, place) && !has_trait(elements, place, THICK));
  return ends_segment(elements, place);
}

/* Lowering mostly waits for memory, since an element leads to its values and those to their arrays.
 * So both are asked for some places ahead. Compilers take a function that
 * only prefetches for one without effect, unless it is inlined. */
__attribute__((always_inline)) static inline void prefetch_after(const sxl_elements *elements,
                                                                 int64_t place) {
  enum { AHEAD = 4 };
  if (place + AHEAD + AHEAD >= elements->count) {
    return;
  }
  const struct sxl_element *far = elements->places[place + AHEAD + AHEAD];
  for (int64_t i = 0; i < far->value_count; ++i) {
    __builtin_prefetch(&far->values[i]);
  }
  const struct sxl_element *near = elements->places[place + AHEAD];
  for (int64_t i = 0; i < near->value_count; ++i) {
    if (near->values[i].array.count > 0) {
      __builtin_prefetch(near->values[i].array.values);
    }
  }
}

int32_t sxl_lower_segment(struct sxl_emitter *out, struct sxl_layout layout, int64_t begin,
                          int32_t *offset, int32_t *end) {
  const sxl_elements *elements = layout.line.elements;
  sxl_begin_step(out);
  int64_t place = begin;
  struct stretch stretch = begin_stretch(out);
  for (bool full = sxl_has_own_segment(elements->places[begin]);;) {
    prefetch_after(elements, place);
    SXL_TRY(lower_place(out, layout, place, true));
    out->deflection += hidden_deflection(sxl_resolve(elements->places[place]));
    /* As in Xsuite, the limit applies after thick elements only. */
    if (has_trait(elements, place, THICK)) {
      ++stretch.exits;
      stretch.length += fabs(layout.line.positions[place + 1] - layout.line.positions[place]);
      if (layout.tests_every_exit || is_due(out, stretch) || is_last_thick(elements, place)) {
        full = out->ops >= OPS_PER_SEGMENT;
        emit_limit_test(out, stretch);
        stretch = begin_stretch(out);
      }
    }
    ++place;
    if (layout.instructions != NULL) {
      layout.instructions[place] = out->instructions;
    }
    if (full || ends_segment(elements, place)) {
      break;
    }
  }
  *offset = sxl_end_step(out);
  *end = (int32_t)place;
  return out->status;
}
