/* These columns cost a pass of their own, which is put off until one of them is read. The table
 * keeps the ops for it, since the line's may have changed by then. */
#include "optics/chromatic_functions.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "optics/mode_series.h"
#include "optics/normal_form.h"

#include <string.h>

/* Each quantity but the second dispersion has a column for each plane. */
enum { PHASE = 0, B = 2, A = 4, W = 6, DISPERSION = 8, ROW_COLUMNS = 12, COLUMNS = 14 };

static const char *const names[COLUMNS] = {
    "dmux",     "dmuy", "bx_chrom", "by_chrom", "ax_chrom", "ay_chrom", "wx_chrom",
    "wy_chrom", "ddx",  "ddpx",     "ddy",      "ddpy",     "ddqx",     "ddqy"};

struct pending {
  struct sxl_object object;
  struct sxl_compiled_line *compiled; /* Only what never changes in it is read. */
  struct sxl_code code;               /* The elements' own steps, and nothing else. */
  struct sxl_passage passage;
  struct sxl_expansion first;
  bool is_open;
};

static void finalize(struct sxl_object *object) {
  struct pending *pending = (struct pending *)object;
  sxl_code_free(&pending->code);
  sxl_release_compiled_line(pending->compiled);
}

static const struct sxl_class pending_class = {"sxl_chromatic_functions", finalize};

struct walk {
  int planes;
  double *const *columns;
  struct sxl_complex first_phases[PLANE_ZETA][SXL_TERMS];
};

static double area_slope(const struct sxl_expansion *here, int mode, int planes) {
  double slope = 0.0;
  for (int plane = 0; plane < planes; ++plane) {
    const struct sxl_block block = sxl_get_block(&here->matrix[0], plane, mode);
    const struct sxl_block change = sxl_get_block(&here->matrix[1], plane, mode);
    slope += block.a * change.d + change.a * block.d - block.b * change.c - change.b * block.c;
  }
  return slope;
}

/* With z and p the mode's position and momentum as complex numbers, beta is |z|^2 over its area,
 * and alpha / beta is the real part of -p / z. */
static void add_mode(const struct walk *walk, int64_t row, const struct sxl_expansion *here,
                     int mode) {
  const double per_delta = 1.0 / here->point[1].at[FIELD_DELTA];
  const struct sxl_block own = sxl_get_block(&here->matrix[0], mode, mode);
  const struct sxl_block change = sxl_get_block(&here->matrix[1], mode, mode);
  const double area = sxl_area_of_mode(&here->matrix[0], mode, walk->planes);
  struct sxl_complex logarithm[SXL_TERMS];
  sxl_phase_series(here, mode, logarithm);
  const struct sxl_complex z = {own.a, own.b};
  const struct sxl_complex ratio = sxl_quotient((struct sxl_complex){own.c, own.d}, z);
  const double ratio_slope = sxl_quotient((struct sxl_complex){change.c, change.d}, z).re -
                             (ratio.re * logarithm[1].re - ratio.im * logarithm[1].im);
  const double a = -per_delta * sxl_beta_of(own) / fabs(area) * ratio_slope;
  const double b =
      per_delta * (2.0 * logarithm[1].re - area_slope(here, mode, walk->planes) / area);
  walk->columns[PHASE + mode][row] =
      per_delta * (logarithm[1].im - walk->first_phases[mode][1].im) / TWO_PI;
  walk->columns[A + mode][row] = a;
  walk->columns[B + mode][row] = b;
  walk->columns[W + mode][row] = sqrt(a * a + b * b);
}

static void visit(void *context, int64_t row, const struct sxl_expansion *here) {
  struct walk *walk = context;
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    if (row == 0) {
      sxl_phase_series(here, mode, walk->first_phases[mode]);
    }
    add_mode(walk, row, here, mode);
  }
  for (int i = 0; i < FIELD_ZETA; ++i) {
    walk->columns[DISPERSION + i][row] =
        sxl_second_by_local_delta(here, here->point[1].at[i], here->point[2].at[i]);
  }
}

static double second_of_advance(const struct walk *walk, const struct sxl_expansion *last,
                                int mode) {
  struct sxl_complex logarithm[SXL_TERMS];
  sxl_phase_series(last, mode, logarithm);
  const struct sxl_complex *first = walk->first_phases[mode];
  return sxl_second_by_local_delta(last, logarithm[1].im - first[1].im,
                                   logarithm[2].im - first[2].im);
}

/* `turn` is in the modes, which are right to the first order. So to the second, a mode's eigenvalue
 * is the part of its block that is a rotation. */
static double second_of_tune(const struct sxl_expansion *turn, int mode) {
  struct sxl_complex eigenvalue[SXL_TERMS];
  for (int term = 0; term < SXL_TERMS; ++term) {
    const struct sxl_block block = sxl_get_block(&turn->matrix[term], mode, mode);
    eigenvalue[term] = (struct sxl_complex){block.a + block.d, block.b - block.c};
  }
  struct sxl_complex logarithm[SXL_TERMS];
  sxl_logarithm_series(eigenvalue, logarithm);
  return 2.0 * logarithm[2].im;
}

static int32_t fill(const void *source, int64_t key, void *const *values) {
  (void)key;
  const struct pending *pending = source;
  const struct sxl_passage *passage = &pending->passage;
  double *columns[COLUMNS];
  for (int i = 0; i < COLUMNS; ++i) {
    columns[i] = values[i];
  }
  struct walk walk = {.planes = passage->planes, .columns = columns};
  struct sxl_expansion last = pending->first;
  SXL_TRY(sxl_expand(passage, passage->count, &last, visit, &walk));
  if (!pending->is_open) {
    sxl_close_expansion(passage, &last);
    sxl_divide_series(&pending->first, &last);
  }
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    *columns[ROW_COLUMNS + mode] =
        (pending->is_open ? second_of_advance(&walk, &last, mode) : second_of_tune(&last, mode)) /
        TWO_PI;
  }
  return SXL_OK;
}

static int32_t copy_single_steps(const struct sxl_code *from, struct sxl_code *to) {
  const int64_t words = from->words - from->fused_words;
  SXL_TRY(sxl_mirror_reserve(&to->stream, words, sizeof(union sxl_word)));
  SXL_TRY(sxl_mirror_reserve(&to->steps, from->count, sizeof(struct sxl_step)));
  if (words > 0) {
    memcpy(to->stream.host, (const union sxl_word *)from->stream.host + from->fused_words,
           (size_t)words * sizeof(union sxl_word));
  }
  const struct sxl_step *steps = from->steps.host;
  for (int64_t place = 0; place < from->count; ++place) {
    const int32_t single = steps[place].single;
    ((struct sxl_step *)to->steps.host)[place] = (struct sxl_step){
        .single = single != SXL_NONE ? single - (int32_t)from->fused_words : SXL_NONE,
        .fused = SXL_NONE,
        .sampler = SXL_NONE};
  }
  to->count = from->count;
  to->frozen = from->frozen;
  to->speed_of_light = from->speed_of_light;
  return SXL_OK;
}

/* A user's function may be gone later, and tables of fields are too large to copy. */
static bool can_wait(const struct sxl_code *code) {
  return code->users.count == 0 && code->tables.end == 0;
}

static int32_t add_columns(const struct sxl_optics_work *work, struct pending *pending) {
  struct sxl_heading headings[COLUMNS];
  for (int i = 0; i < COLUMNS; ++i) {
    headings[i] = (struct sxl_heading){names[i], SXL_REAL,
                                       i < ROW_COLUMNS ? SXL_SHAPE(work->rows->count) : SXL_SINGLE};
  }
  if (can_wait(work->passage->code)) {
    SXL_TRY(copy_single_steps(work->passage->code, &pending->code));
    pending->passage.code = &pending->code;
    pending->compiled = sxl_retain_compiled_line(work->compiled);
    sxl_table_defer(work->table, (struct sxl_deferral){pending, fill, 0}, headings, COLUMNS);
    return work->table->status;
  }
  void *values[COLUMNS];
  for (int i = 0; i < COLUMNS; ++i) {
    values[i] = sxl_table_add_reals(work->table, headings[i].name, headings[i].shape);
  }
  SXL_TRY(work->table->status);
  return fill(pending, 0, values);
}

int32_t sxl_add_chromatic_functions(const struct sxl_optics_work *work,
                                    const struct sxl_expansion *first) {
  if (!work->request->chromatic_functions) {
    return SXL_OK;
  }
  struct pending *pending = sxl_object_create(&pending_class, sizeof *pending);
  if (pending == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pending->passage = *work->passage;
  pending->first = *first;
  pending->is_open = work->request->is_open;
  const int32_t status = add_columns(work, pending);
  sxl_object_release(pending, &pending_class);
  return status;
}
