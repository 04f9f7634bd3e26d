#include "collective/pic_grid.h"

#include "kernels/collective/pic_window.h"

/* The fraction of the charge that may lie outside the grid, and the fraction that a fitted axis may
 * leave out to avoid cells twice as large. */
#define MOST_OUTSIDE 0.01
#define MOST_TRIMMED 0.0005

/* A beam that is at least this long, in circumferences, counts as coasting. */
#define COASTING_LENGTH 0.9

enum { MOST_HALVINGS = 64 };

static const char *const range_names[] = {"x_range", "y_range", "z_range"};

/* Statistics of the particles that a window holds along one axis, whatever their other
 * coordinates. */
struct axis_content {
  double least, greatest, mean;
  double outside; /* The fraction of the charge outside the window. */
};

struct content {
  struct axis_content axes[3];
  double outside; /* The fraction of the charge that is outside along any axis. */
};

static int32_t measure_window(const struct sxl_barrier *barrier, struct sxl_window_pass window,
                              struct content *content) {
  struct sxl_pass pass = {.kind = SXL_PASS_WINDOW, SXL_SETTINGS(window), .cost = 40};
  int64_t totals[WINDOW_WORDS] = {0};
  SXL_TRY(sxl_barrier_tally(barrier, &pass, &window.range, totals));
  const double charge = fmax((double)totals[WINDOW_CHARGE], 1.0);
  content->outside = (double)totals[WINDOW_OUTSIDE] / charge;
  for (int axis = 0; axis < 3; ++axis) {
    const double inside = (double)totals[WINDOW_INSIDE + axis];
    const double part = inside > 0.0 ? (double)totals[WINDOW_MOMENT + axis] / inside : 0.5;
    content->axes[axis] = (struct axis_content){
        -number_of_key(totals[WINDOW_MINUS_LEAST + axis]),
        number_of_key(totals[WINDOW_GREATEST + axis]),
        window.low[axis] + part * (window.high[axis] - window.low[axis]),
        (double)(totals[WINDOW_CHARGE] - totals[WINDOW_INSIDE + axis]) / charge};
  }
  return SXL_OK;
}

static void set_window(struct sxl_window_pass *window, int axis, double low, double high) {
  window->low[axis] = low;
  window->high[axis] = high;
  window->inverse_width[axis] = high - low >= SXL_LEAST_SPACING ? 1.0 / (high - low) : 0.0;
}

/* Halves the window about the charge for as long as it loses only outliers, which would otherwise
 * leave the core in a cell or two. */
static int32_t trim(const struct sxl_barrier *barrier, const bool *fits,
                    struct sxl_window_pass *window) {
  struct content content;
  SXL_TRY(measure_window(barrier, *window, &content));
  bool shrinks[3] = {fits[0], fits[1], fits[2]};
  for (int i = 0; i < MOST_HALVINGS && (shrinks[0] || shrinks[1] || shrinks[2]); ++i) {
    struct sxl_window_pass trial = *window;
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = shrinks[axis] ? 0.25 * (window->high[axis] - window->low[axis]) : 0.0;
      set_window(&trial, axis, content.axes[axis].mean - reach, content.axes[axis].mean + reach);
    }
    SXL_TRY(measure_window(barrier, trial, &content));
    for (int axis = 0; axis < 3; ++axis) {
      const struct axis_content held = content.axes[axis];
      shrinks[axis] &= held.outside <= MOST_TRIMMED && held.greatest > held.least;
      if (shrinks[axis]) {
        set_window(window, axis, held.least, held.greatest);
      }
    }
  }
  return SXL_OK;
}

/* The next of eight sizes in each octave, so that most kicks find their Green function ready. */
static double round_up(double spacing) {
  int exponent = 0;
  const double mantissa = frexp(spacing, &exponent);
  return ldexp(ceil(16.0 * mantissa) / 16.0, exponent);
}

/* The outermost cells stay empty, since a particle in one feels its own field. */
static int32_t fit_axis(struct sxl_pic *pic, int axis, double low, double high) {
  const double spacing = (high - low) / (pic->nodes[axis] - 3);
  SXL_CHECK(spacing >= SXL_LEAST_SPACING && spacing <= 1.0 / SXL_LEAST_SPACING, SXL_ERROR_ARGUMENT,
            "no grid fits a beam that reaches from %g to %g m; give %s", low, high,
            range_names[axis]);
  pic->spacing[axis] = round_up(spacing);
  const double reach = 0.5 * (pic->nodes[axis] - 1) * pic->spacing[axis];
  pic->low[axis] = 0.5 * (low + high) - reach;
  pic->high[axis] = 0.5 * (low + high) + reach;
  return SXL_OK;
}

static void wrap(struct sxl_pic *pic, double circumference) {
  pic->wraps = true;
  pic->fits[2] = false;
  pic->low[2] = -0.5 * circumference;
  pic->high[2] = 0.5 * circumference;
  pic->spacing[2] = circumference / pic->nodes[2];
}

/* The last node may stop a cell short of the first. */
static bool spans_line(const struct sxl_pic *pic, double length, bool is_ring) {
  const double range = pic->high[2] - pic->low[2];
  return !pic->fits[2] && length > 0.0 && range >= length * (1.0 - 1.25 / pic->nodes[2]) &&
         (is_ring || range <= 1.25 * length);
}

static int32_t fit(const struct sxl_barrier *barrier, struct sxl_window_pass window,
                   const struct content *whole, struct sxl_pic *pic) {
  for (int axis = 0; axis < 3; ++axis) {
    set_window(&window, axis, whole->axes[axis].least, whole->axes[axis].greatest);
  }
  SXL_TRY(trim(barrier, pic->fits, &window));
  const struct sxl_code *code = sxl_barrier_code(barrier);
  const double length = code->positions[code->count];
  if (pic->fits[2] && code->is_ring && window.high[2] - window.low[2] >= COASTING_LENGTH * length) {
    wrap(pic, length);
  }
  for (int axis = 0; axis < 3; ++axis) {
    SXL_TRY(pic->fits[axis] ? fit_axis(pic, axis, window.low[axis], window.high[axis]) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t check_outside(const struct content *content, const struct sxl_pic *pic) {
  int worst = 0;
  for (int axis = 1; axis < 3; ++axis) {
    worst = content->axes[axis].outside > content->axes[worst].outside ? axis : worst;
  }
  SXL_CHECK(content->outside <= MOST_OUTSIDE, SXL_ERROR_ARGUMENT,
            "%.3g%% of the charge is outside the grid, but at most %g%% may be; widen %s, which is "
            "[%g, %g], or make it empty to have the grid fit the beam",
            100.0 * content->outside, 100.0 * MOST_OUTSIDE, range_names[worst], pic->low[worst],
            pic->high[worst]);
  return SXL_OK;
}

int32_t sxl_lay_grid(const struct sxl_barrier *barrier, const struct sxl_population *population,
                     struct sxl_pic *pic) {
  const struct sxl_code *code = sxl_barrier_code(barrier);
  const double length = code->positions[code->count];
  /* Only fitting needs the means and the extents, and each word costs a GPU a reduction. */
  const bool fits = sxl_follows_beam(pic);
  struct sxl_window_pass window = {.range = {.sums = fits ? WINDOW_SUMS : WINDOW_MOMENT,
                                             .maxima = fits ? WINDOW_WORDS - WINDOW_SUMS : 0},
                                   .charge_scale = population->charge_scale};
  for (int axis = 0; axis < 3; ++axis) {
    window.low[axis] = pic->fits[axis] ? -DBL_MAX : pic->low[axis];
    window.high[axis] = pic->fits[axis] ? DBL_MAX : pic->high[axis];
  }
  struct content content;
  SXL_TRY(measure_window(barrier, window, &content));
  /* A line in which nothing bends counts as a ring once it is passed again, or once the beam has
   * slipped past its ends. */
  if (spans_line(pic, length, code->is_ring) &&
      (code->is_ring || barrier->at.turn > 0 || content.axes[2].outside > MOST_OUTSIDE)) {
    wrap(pic, length);
    window.low[2] = -DBL_MAX;
    window.high[2] = DBL_MAX;
    SXL_TRY(measure_window(barrier, window, &content));
  }
  SXL_TRY(check_outside(&content, pic));
  /* Test particles need a kick too, so the fit gives half its weight to the charge and half to the
   * number of particles. */
  window.charge_scale *= 0.5;
  window.least_charge = 0x1p61 / (double)population->count;
  return sxl_follows_beam(pic) ? fit(barrier, window, &content, pic) : SXL_OK;
}
