/* The Fourier transform of n real numbers x[j] that are followed by n zeros.
 *
 * It is taken at the n frequencies w = 2 pi (k + 1/4) / n. With their opposites, whose modes are
 * the conjugates, these are all 2 n odd multiples of pi / (2 n). So one complex transform of length
 * n does the work of length 2 n, and a product of its modes is a convolution in which nothing wraps
 * round. This is the right-angle convolution of R. Crandall and B. Fagin, Math. Comp. 62, 305
 * (1994).
 *
 * A mode is the value of the polynomial with the coefficients x[j] at a root of t^n = -i. Each
 * stage splits every block, which is a remainder modulo t^m - c, into the remainders modulo the
 * `radix` factors t^(m / radix) - r of that, where r^radix = c. The modes come out with the digits
 * of k reversed. The way back takes them in that order, so they are never sorted.
 *
 * The arithmetic on a line depends only on its length, not on the lanes or threads that share it.
 */
#ifndef SXL_KERNELS_FOURIER_TRANSFORM_H
#define SXL_KERNELS_FOURIER_TRANSFORM_H

#include "kernels/fourier/butterflies.h"

enum { LONGEST_TRANSFORM = 1024, RADIX_BITS = 4 };

struct sxl_transform {
  int32_t length;
  int32_t stages;
  int32_t radices; /* RADIX_BITS for each stage, and the first stage's are the lowest. */

  /* Where its length - 1 twiddle factors start, each a pair of doubles. For each stage, and each of
   * its blocks, they are the powers from 1 to radix - 1 of the block's first root r. */
  int32_t first_twiddle;
};

INLINE int32_t radix_of(const struct sxl_transform *transform, int32_t stage) {
  return transform->radices >> RADIX_BITS * stage & ((1 << RADIX_BITS) - 1);
}

/* A GPU's team shares its lines in local memory. The fence covers global memory too, since a thread
 * may store where another has loaded. */
#if SXL_STAGED
#define TILE STREAM
#define wait_for_team() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define TILE
#define wait_for_team()
#endif

/* A thread's line in each lane: the real parts of its points, and then their imaginary parts. */
struct line {
  TILE packed_real *numbers;
  int32_t pitch;           /* From one number to the next. */
  int32_t thread, threads; /* Among the threads that share the line. */
};

INLINE struct packed_complex twiddled(struct packed_complex x, GLOBAL const double *twiddles,
                                      int power) {
  if (power == 0) {
    return x;
  }
  const double cos = twiddles[2 * power - 2];
  const double sin = twiddles[2 * power - 1];
  return packed_of(cos * x.re - sin * x.im, sin * x.re + cos * x.im);
}

enum direction { FORWARD, BACKWARD };

/* One butterfly, of points that are `apart` numbers from each other.
 *
 * Exchanging the real and imaginary parts conjugates the factors of a transform. So the way back is
 * the transpose of the way forward, on exchanged parts. In the outermost stage, the imaginary parts
 * are 0 on the way forward, and of no use on the way back. */
INLINE void run_butterfly(int radix, enum direction direction, int is_outermost,
                          TILE packed_real *re, TILE packed_real *im, int32_t apart,
                          GLOBAL const double *twiddles) {
  struct packed_complex x[LARGEST_RADIX];
  UNROLLED for (int q = 0; q < radix; ++q) {
    const int32_t at = q * apart;
    if (direction == BACKWARD) {
      x[q] = packed_of(im[at], re[at]);
    } else if (is_outermost) {
      x[q] = q > 0 ? packed_of(twiddles[2 * q - 2] * re[at], twiddles[2 * q - 1] * re[at])
                   : packed_of(re[at], packed_zero());
    } else {
      x[q] = twiddled(packed_of(re[at], im[at]), twiddles, q);
    }
  }
  butterfly(radix, x);
  UNROLLED for (int q = 0; q < radix; ++q) {
    const int32_t at = q * apart;
    if (direction == FORWARD) {
      re[at] = x[q].re;
      im[at] = x[q].im;
    } else {
      const struct packed_complex exchanged = twiddled(x[q], twiddles, q);
      re[at] = exchanged.im;
      if (!is_outermost) {
        im[at] = exchanged.re;
      }
    }
  }
}

/* A stage has `blocks` of `span` butterflies. */
struct stage {
  int32_t blocks, span;
  GLOBAL const double *twiddles; /* Of its first block. */
};

INLINE void run_stage(int radix, enum direction direction, int is_outermost,
                      const struct line *line, const struct stage *stage) {
  const int32_t span = stage->span;
  const int32_t imaginary = stage->blocks * span * radix * line->pitch;
#if SXL_STAGED
  ROLLED for (int32_t item = line->thread; item < stage->blocks * span; item += line->threads) {
    const int32_t block = is_outermost ? 0 : (int32_t)((uint)item / (uint)span);
    TILE packed_real *re = line->numbers + (item + block * span * (radix - 1)) * line->pitch;
    run_butterfly(radix, direction, is_outermost, re, re + imaginary, span * line->pitch,
                  stage->twiddles + 2 * block * (radix - 1));
  }
#else
  for (int64_t block = 0; block < stage->blocks; ++block) {
    packed_real *first = line->numbers + block * span * radix;
    for (packed_real *re = first; re < first + span; ++re) {
      run_butterfly(radix, direction, is_outermost, re, re + imaginary, span,
                    stage->twiddles + 2 * block * (radix - 1));
    }
  }
#endif
}

/* Turns the radix into a constant. */
INLINE void run_any_stage(int32_t radix, enum direction direction, int is_outermost,
                          const struct line *line, const struct stage *stage) {
  if (radix == 8) {
    run_stage(8, direction, is_outermost, line, stage);
  } else if (radix == 4) {
    run_stage(4, direction, is_outermost, line, stage);
  } else if (radix == 5) {
    run_stage(5, direction, is_outermost, line, stage);
  } else if (radix == 3) {
    run_stage(3, direction, is_outermost, line, stage);
  } else {
    run_stage(2, direction, is_outermost, line, stage);
  }
}

/* Takes the real parts to the modes, or the modes to the real parts times the length. All threads
 * of a team must call it. */
INLINE void transform_line(const struct sxl_transform *transform, enum direction direction,
                           const struct line *line, GLOBAL const double *all_twiddles) {
  int32_t blocks = direction == FORWARD ? 1 : transform->length;
  int32_t span = direction == FORWARD ? transform->length : 1;
  ROLLED for (int32_t done = 0; done < transform->stages; ++done) {
    const int32_t number = direction == FORWARD ? done : transform->stages - 1 - done;
    const int32_t radix = radix_of(transform, number);
    span = direction == FORWARD ? span / radix : span;
    blocks = direction == FORWARD ? blocks : blocks / radix;
    const struct stage stage = {
        blocks, span, all_twiddles + 2 * (int64_t)(transform->first_twiddle + blocks - 1)};
    if (number == 0) {
      run_any_stage(radix, direction, 1, line, &stage);
    } else {
      run_any_stage(radix, direction, 0, line, &stage);
    }
    span = direction == FORWARD ? span : span * radix;
    blocks = direction == FORWARD ? blocks * radix : blocks;
    wait_for_team();
  }
}

#endif
