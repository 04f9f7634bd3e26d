/* What a box in x, y and zeta holds of a beam. Charges count by their magnitude. */
#ifndef SXL_KERNELS_COLLECTIVE_PIC_WINDOW_H
#define SXL_KERNELS_COLLECTIVE_PIC_WINDOW_H

#include "kernels/collective/totals.h"

/* From WINDOW_INSIDE on there is a word for each axis, of the particles that are inside along it.
 * A moment is the charge times the part of the way from the low end to the high one. */
enum {
  WINDOW_CHARGE,
  WINDOW_OUTSIDE,
  WINDOW_INSIDE,
  WINDOW_MOMENT = WINDOW_INSIDE + 3,
  WINDOW_SUMS = WINDOW_MOMENT + 3,
  WINDOW_GREATEST = WINDOW_SUMS,
  WINDOW_MINUS_LEAST = WINDOW_GREATEST + 3,
  WINDOW_WORDS = WINDOW_MINUS_LEAST + 3
};

struct sxl_window_pass {
  struct sxl_entry_range range;
  double low[3], high[3], inverse_width[3];
  double charge_scale;
  double least_charge; /* Added to each particle's scaled charge. */
};

INLINE void pass_window(const struct sxl_window_pass *pass, const struct worker *worker) {
  int64_t words[WINDOW_WORDS];
  UNROLLED for (int word = 0; word < WINDOW_WORDS; ++word) {
    words[word] = word < WINDOW_SUMS ? 0 : key_of(-(double)INFINITY);
  }
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const double charge = pass->charge_scale * fabs(charge_of(worker, index)) + pass->least_charge;
    int is_outside = 0;
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
      const double position = real_field(worker, FIELD_X + 2 * axis)[index];
      if (!(position >= pass->low[axis] && position <= pass->high[axis])) {
        is_outside = 1;
        continue;
      }
      const double scale = pass->inverse_width[axis];
      words[WINDOW_INSIDE + axis] += (int64_t)charge;
      words[WINDOW_MOMENT + axis] +=
          (int64_t)(charge * (position * scale - pass->low[axis] * scale));
      words[WINDOW_GREATEST + axis] = combine(0, words[WINDOW_GREATEST + axis], key_of(position));
      words[WINDOW_MINUS_LEAST + axis] =
          combine(0, words[WINDOW_MINUS_LEAST + axis], key_of(-position));
    }
    words[WINDOW_CHARGE] += (int64_t)charge;
    words[WINDOW_OUTSIDE] += is_outside ? (int64_t)charge : 0;
  }
  submit_tally(&pass->range, worker, words, WINDOW_WORDS);
}

#endif
