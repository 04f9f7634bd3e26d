/* The field of the curves: the convolution of their kernels with the sources.
 *
 * One short bunch with no memory is summed directly. Otherwise the bunches are laid in a row, with
 * 2 n - 1 entries for n slices, so that the distance of two entries tells the lags in both slots
 * and slices. A row is a polynomial modulo t^length - i. As in kernels/fourier/transform.h, the
 * real part of a product then has nothing that wraps round, and a kernel's negative lags are its
 * imaginary parts. A row may be far longer than a team's memory, so each pass halves its blocks up
 * to three times in global memory. The spectra of the earlier turns are kept, so a turn takes one
 * transform for each source and each output.
 *
 * Kernels and spectra follow from the memory, the slices and the speed alone. They are computed
 * again when one of the last two changes. */
#ifndef SXL_KERNELS_WAKES_CONVOLUTION_H
#define SXL_KERNELS_WAKES_CONVOLUTION_H

#include "kernels/wakes/curves.h"

enum { MOST_HALVINGS = 3 };

/* A row of the history has the slices of its turn, and the sources that curves take in each cell.
 */
enum { HISTORY_LOW = ROW_STAMP + 1, HISTORY_WIDTH, HISTORY_HEAD };

INLINE int is_stale(const struct wake_plan *plan, const struct worker *worker) {
  GLOBAL const double *key = wake_work(worker);
  return key[KEY_LOW] != plan->grid.low || key[KEY_WIDTH] != plan->grid.width ||
         key[KEY_SPEED] != plan->speed;
}

/* For a pass that comes after all that call is_stale(). */
INLINE void mark_current(const struct wake_plan *plan, const struct worker *worker) {
  if (worker->index == 0) {
    wake_work(worker)[KEY_LOW] = plan->grid.low;
    wake_work(worker)[KEY_WIDTH] = plan->grid.width;
    wake_work(worker)[KEY_SPEED] = plan->speed;
  }
}

INLINE int64_t lags_of(const struct sxl_wake *wake) {
  return 2 * (int64_t)wake->slices - 1;
}

/* The entries of a row, up to its last slice. */
INLINE int64_t entries_of(const struct sxl_wake *wake) {
  return (wake->slots - 1 - wake->first_slot) / wake->slot_step * lags_of(wake) + wake->slices;
}

INLINE int32_t convolved_sources(const struct sxl_wake *wake) {
  return wake->sources - wake->first_convolved;
}

/* ---- Direct sums ---------------------------------------------------------------------------- */

INLINE void find_short_kernels(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                               const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const struct share share =
      share_of(worker, is_stale(plan, worker) ? wake->curves * lags_of(wake) : 0);
  EACH_ITEM (item, share) {
    const int64_t lag = item % lags_of(wake) - (wake->slices - 1);
    wake_work(worker)[pass->layout.kernels + item] =
        kernel_at(wake, plan, worker, item / lags_of(wake), (double)lag * plan->grid.width);
  }
}

/* The sum of source[i * stride] * weights[-i]. Four sums hide the latency of an addition. */
INLINE double convolve_directly(GLOBAL const int64_t *source, int64_t stride,
                                GLOBAL const double *weights, int32_t count) {
  double sums[4] = {0.0, 0.0, 0.0, 0.0};
  int32_t i = 0;
  for (; i + 4 <= count; i += 4) {
    UNROLLED for (int k = 0; k < 4; ++k) {
      sums[k] += (double)source[(i + k) * stride] * weights[-(i + k)];
    }
  }
  for (; i < count; ++i) {
    sums[0] += (double)source[i * stride] * weights[-i];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void sum_curves_directly(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                                const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const struct share share = share_of(worker, (int64_t)wake->slices * wake->outputs);
  EACH_ITEM (item, share) {
    const int64_t slice = item % wake->slices;
    const int64_t column = item / wake->slices;
    double field = 0.0;
    for (int64_t number = 0; number < wake->curves; ++number) {
      GLOBAL const double *curve = curve_in(wake, worker, number);
      if ((int64_t)curve[TERM_OUTPUT] == column) {
        const int source = (int)curve[TERM_SOURCE];
        GLOBAL const double *weights = wake_work(worker) + pass->layout.kernels +
                                       number * lags_of(wake) + wake->slices - 1 + slice;
        field +=
            source_unit(totals_of(&pass->range, worker), source) *
            convolve_directly(wake_deposit(worker) + source, wake->sources, weights, wake->slices);
      }
    }
    wake_work(worker)[WORK_FIELDS + slice * wake->outputs + column] = field;
  }
  mark_current(plan, worker);
}

/* ---- Filling the rows ----------------------------------------------------------------------- */

INLINE GLOBAL double *history_row(const struct sxl_wake_pass *pass, const struct worker *worker,
                                  int64_t row) {
  return wake_memory(worker) + pass->layout.history + row * pass->layout.history_row;
}

/* The blocks form a binary tree, whose root is node 1. A node's block is a remainder modulo
 * t^m - r^2, and its children's are those modulo t^(m/2) - r and t^(m/2) + r. This gives r. */
INLINE struct unit_phasor twiddle_of(int64_t node) {
  int64_t reversed = 0;
  int64_t blocks = 1;
  for (; node > 1; node >>= 1) {
    reversed = 2 * reversed + (node & 1);
    blocks *= 2;
  }
  return unit_phasor_of(((double)reversed + 0.25) / (double)(2 * blocks));
}

/* The kernel between two entries that are `lag` apart, if the source is `age` turns old. */
INLINE double kernel_of_lag(const struct sxl_wake *wake, const struct wake_plan *plan,
                            const struct worker *worker, int64_t number, int64_t age, int64_t lag) {
  const int64_t entries = entries_of(wake);
  if (lag <= -entries || lag >= entries) {
    return 0.0;
  }
  const int64_t steps = (lag + entries - 1) / lags_of(wake) - (entries - 1) / lags_of(wake);
  const double slots = (double)(steps * wake->slot_step);
  return kernel_at(wake, plan, worker, number,
                   (double)age * wake->circumference + slots * wake->spacing +
                       (double)(lag - steps * lags_of(wake)) * plan->grid.width);
}

/* What an earlier turn's bunch gives to one of the present slices. If the slices have changed, each
 * old one is shared between the two nearest. What lies beyond the ends counts for those. */
INLINE double resampled_source(const struct sxl_wake *wake, struct slice_grid now,
                               struct slice_grid then, GLOBAL const double *old, int32_t slice) {
  const int64_t stride = convolved_sources(wake);
  if (now.low == then.low && now.width == then.width) {
    return old[slice * stride];
  }
  const double last = wake->slices - 1;
  const double ratio = then.width / now.width;
  const double shift =
      (delay_of_slice(wake, then, 0, 0) - delay_of_slice(wake, now, 0, 0)) / now.width;
  const double from = slice > 0 ? (slice - 1 - shift) / ratio : 0.0;
  const double to = slice < last ? (slice + 1 - shift) / ratio + 1.0 : last;
  double sum = 0.0;
  if (from <= last && to >= 0.0) {
    for (int32_t i = from > 0.0 ? (int32_t)from : 0; i <= to && i < wake->slices; ++i) {
      const double unbounded = shift + i * ratio;
      const double at = unbounded < 0.0 ? 0.0 : unbounded > last ? last : unbounded;
      sum += fabs(at - slice) < 1.0 ? (1.0 - fabs(at - slice)) * old[i * stride] : 0.0;
    }
  }
  return sum;
}

/* An entry of the row of a source. That of the present turn also goes into the history. */
INLINE double load_source(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                          const struct worker *worker, int64_t row, int64_t entry) {
  const struct sxl_wake *wake = &pass->wake;
  const int32_t slice = (int32_t)((uint64_t)entry % (uint64_t)lags_of(wake));
  if (entry >= entries_of(wake) || slice >= wake->slices) {
    return 0.0;
  }
  const int64_t bunch =
      bunch_in_slot(wake, worker, wake->first_slot + entry / lags_of(wake) * wake->slot_step);
  if (bunch == SXL_NONE) {
    return 0.0;
  }
  const int32_t sources = convolved_sources(wake);
  const int32_t column = (int32_t)row % sources;
  GLOBAL double *history = history_row(pass, worker, (int32_t)row / sources);
  GLOBAL double *old = history + HISTORY_HEAD + bunch * wake->slices * sources + column;
  if ((int32_t)row / sources != pass->turn % wake->turns) {
    const struct slice_grid then = {history[HISTORY_LOW], history[HISTORY_WIDTH]};
    return then.width > 0.0 ? resampled_source(wake, plan->grid, then, old, slice) : 0.0;
  }
  const int source = wake->first_convolved + column;
  const double value =
      source_unit(totals_of(&pass->range, worker), source) *
      (double)wake_deposit(worker)[(bunch * wake->slices + slice) * wake->sources + source];
  if (wake->turns > 1) {
    old[(int64_t)slice * sources] = value;
  }
  return value;
}

/* The work has a row of twiddles, the rows of the kernels by age, and those of the sources by the
 * rows of the history. This gives those that a turn must transform, counted from the kernels. */
struct row_range {
  int64_t first, count;
};

INLINE struct row_range changed_rows(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                                     const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const int64_t kernels = (int64_t)wake->turns * wake->curves;
  const int64_t sources = convolved_sources(wake);
  const struct row_range all = {0, kernels + wake->turns * sources};
  const struct row_range present = {kernels + pass->turn % wake->turns * sources, sources};
  return is_stale(plan, worker) ? all : present;
}

INLINE void load_rows(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                      const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const int64_t length = pass->layout.length;
  const int64_t kernels = (int64_t)wake->turns * wake->curves;
  const struct row_range rows = changed_rows(pass, plan, worker);
  const struct share nodes = share_of(worker, is_stale(plan, worker) ? length : 0);
  EACH_ITEM (node, nodes) {
    const struct unit_phasor twiddle = twiddle_of(node);
    wake_work(worker)[pass->layout.twiddles + 2 * node] = twiddle.cos;
    wake_work(worker)[pass->layout.twiddles + 2 * node + 1] = twiddle.sin;
  }
  const struct share share = share_of(worker, rows.count * length);
  EACH_ITEM (item, share) {
    const int64_t row = rows.first + (item >> pass->levels);
    const int64_t entry = item & (length - 1);
    GLOBAL double *point = wake_work(worker) + pass->layout.kernels + 2 * (row * length + entry);
    if (row < kernels) {
      const int64_t number = row % wake->curves;
      point[0] = kernel_of_lag(wake, plan, worker, number, row / wake->curves, entry);
      point[1] = -kernel_of_lag(wake, plan, worker, number, row / wake->curves, entry - length);
    } else {
      point[0] = load_source(pass, plan, worker, row - kernels, entry);
      point[1] = 0.0;
    }
  }
  if (worker->index == 0 && wake->turns > 1) {
    GLOBAL double *history = history_row(pass, worker, pass->turn % wake->turns);
    history[ROW_STAMP] = (double)(pass->turn + 1);
    history[HISTORY_LOW] = plan->grid.low;
    history[HISTORY_WIDTH] = plan->grid.width;
  }
}

/* ---- Transforms ----------------------------------------------------------------------------- */

/* Halves a node's block `levels` times, or undoes that but for a factor of 2 each time. It takes
 * 2^levels points that are `span` apart. The first two arguments must be constants. */
INLINE void halve_block(int levels, int is_backward, GLOBAL double *first, int64_t span,
                        GLOBAL const double *twiddles, int64_t node) {
  double re[1 << MOST_HALVINGS];
  double im[1 << MOST_HALVINGS];
  UNROLLED for (int q = 0; q < 1 << levels; ++q) {
    re[q] = first[2 * span * q];
    im[q] = first[2 * span * q + 1];
  }
  UNROLLED for (int done = 0; done < levels; ++done) {
    const int level = is_backward ? levels - 1 - done : done;
    const int apart = 1 << (levels - 1 - level);
    UNROLLED for (int pair = 0; pair < 1 << (levels - 1); ++pair) {
      const int a = pair + pair / apart * apart;
      const int b = a + apart;
      const double cos = twiddles[2 * ((node << level) + pair / apart)];
      const double sin = twiddles[2 * ((node << level) + pair / apart) + 1];
      if (is_backward) {
        const double x = re[a] - re[b];
        const double y = im[a] - im[b];
        re[a] += re[b];
        im[a] += im[b];
        re[b] = sum_of_products(cos, x, sin, y);
        im[b] = sum_of_products(cos, y, -sin, x);
      } else {
        const double x = sum_of_products(cos, re[b], -sin, im[b]);
        const double y = sum_of_products(cos, im[b], sin, re[b]);
        re[b] = re[a] - x;
        im[b] = im[a] - y;
        re[a] += x;
        im[a] += y;
      }
    }
  }
  UNROLLED for (int q = 0; q < 1 << levels; ++q) {
    first[2 * span * q] = re[q];
    first[2 * span * q + 1] = im[q];
  }
}

INLINE void halve_rows(const struct sxl_wake_pass *pass, const struct worker *worker,
                       int is_backward, GLOBAL double *rows, int64_t count) {
  GLOBAL const double *twiddles = wake_work(worker) + pass->layout.twiddles;
  const int64_t blocks = (int64_t)1 << pass->level;
  int bits = 0;
  while (blocks << (pass->levels + bits) < pass->layout.length) {
    ++bits;
  }
  const int64_t span = (int64_t)1 << bits;
  const struct share share = share_of(worker, count * blocks * span);
  EACH_ITEM (item, share) {
    const int64_t block = item >> bits;
    GLOBAL double *first = rows + 2 * ((block << (pass->levels + bits)) + (item & (span - 1)));
    const int64_t node = blocks + (block & (blocks - 1));
    if (pass->levels == MOST_HALVINGS) {
      halve_block(MOST_HALVINGS, is_backward, first, span, twiddles, node);
    } else {
      halve_block(1, is_backward, first, span, twiddles, node);
    }
  }
}

INLINE void transform_forward(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                              const struct worker *worker) {
  const struct row_range rows = changed_rows(pass, plan, worker);
  halve_rows(pass, worker, 0,
             wake_work(worker) + pass->layout.kernels + 2 * rows.first * pass->layout.length,
             rows.count);
}

INLINE void transform_backward(const struct sxl_wake_pass *pass, const struct worker *worker) {
  halve_rows(pass, worker, 1, wake_work(worker) + pass->layout.products, pass->wake.outputs);
}

/* A turn on which the element did not act leaves an older stamp in its row. */
INLINE void multiply_spectra(const struct sxl_wake_pass *pass, const struct wake_plan *plan,
                             const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const int64_t words = 2 * pass->layout.length;
  GLOBAL double *products = wake_work(worker) + pass->layout.products;
  const struct share share = share_of(worker, pass->layout.length);
  for (int64_t column = 0; column < wake->outputs; ++column) {
    EACH_ITEM (mode, share) {
      products[column * words + 2 * mode] = products[column * words + 2 * mode + 1] = 0.0;
    }
  }
  for (int64_t age = 0; age < wake->turns && age <= pass->turn; ++age) {
    const int64_t row = (pass->turn - age) % wake->turns;
    if (age > 0 && history_row(pass, worker, row)[ROW_STAMP] != (double)(pass->turn - age + 1)) {
      continue;
    }
    for (int64_t number = 0; number < wake->curves; ++number) {
      GLOBAL const double *curve = curve_in(wake, worker, number);
      GLOBAL const double *weights =
          wake_work(worker) + pass->layout.kernels + (age * wake->curves + number) * words;
      GLOBAL const double *source =
          wake_work(worker) + pass->layout.spectra +
          (row * convolved_sources(wake) + (int64_t)curve[TERM_SOURCE] - wake->first_convolved) *
              words;
      GLOBAL double *product = products + (int64_t)curve[TERM_OUTPUT] * words;
      EACH_ITEM (mode, share) {
        const int64_t re = 2 * mode;
        const double x = sum_of_products(weights[re], source[re], -weights[re + 1], source[re + 1]);
        const double y = sum_of_products(weights[re], source[re + 1], weights[re + 1], source[re]);
        product[re] += x;
        product[re + 1] += y;
      }
    }
  }
  mark_current(plan, worker);
}

INLINE void gather_fields(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const double scale = 1.0 / (double)pass->layout.length;
  const struct share share = share_of(worker, cells_of(wake));
  EACH_ITEM (cell, share) {
    const int32_t bunch = (int32_t)cell / wake->slices;
    const int64_t steps = (slot_of_bunch(wake, worker, bunch) - wake->first_slot) / wake->slot_step;
    const int64_t entry = steps * lags_of(wake) + (int32_t)cell % wake->slices;
    for (int64_t column = 0; column < wake->outputs; ++column) {
      wake_work(worker)[WORK_FIELDS + cell * wake->outputs + column] =
          scale *
          wake_work(worker)[pass->layout.products + 2 * (column * pass->layout.length + entry)];
    }
  }
}

#endif
