/* Single precision, for the sums that offer it. A `single` has the lanes of a `real`. Its inverse
 * root comes from the hardware, so its bits differ between devices. */
#ifndef SXL_KERNELS_DIALECT_SINGLE_H
#define SXL_KERNELS_DIALECT_SINGLE_H

#include "kernels/dialect/real.h"

#ifdef __OPENCL_VERSION__
typedef VECTOR(float) single;
#define SINGLE(a) ((single)(a))
#define narrowed VECTOR(convert_float)
#define widened VECTOR(convert_double)
#define single_fma fma
#define single_smaller min
#define single_inverse_root(a, least) ((a) < (least) ? SINGLE(0.0F) : native_rsqrt(a))

#elif SXL_LANES == 1
typedef float single;
#define SINGLE(a) (a)
#define narrowed(a) ((single)(a))
#define widened(a) ((real)(a))
#define single_fma(a, b, c) ((a) * (b) + (c))
#define single_smaller(a, b) ((a) < (b) ? (a) : (b))
#define single_inverse_root(a, least) ((a) < (least) ? 0.0F : 1.0F / sqrtf(a))

#else
typedef float single __attribute__((vector_size(sizeof(real) / 2)));
typedef int32_t single_mask __attribute__((vector_size(sizeof(single))));
#define SINGLE(a) ((a) - (single){0})
#define narrowed(a) __builtin_convertvector(a, single)
#define widened(a) __builtin_convertvector(a, real)
#if defined(SXL_AVX512)
#define single_fma _mm256_fmadd_ps
#define single_smaller _mm256_min_ps
#define rough_inverse_root _mm256_rsqrt_ps
#elif defined(SXL_AVX2)
#define single_fma _mm_fmadd_ps
#define single_smaller _mm_min_ps
#define rough_inverse_root _mm_rsqrt_ps
#else
#define single_fma(a, b, c) vfma_f32(c, a, b)
#define single_smaller vmin_f32
#define rough_inverse_root(a) (1.0F / vsqrt_f32(a))
#endif

/* 1 / sqrt(a), or 0 if a < least. */
INLINE single single_inverse_root(single a, float least) {
  const single rough = rough_inverse_root(a);
  const single refined = rough * single_fma(a * rough, -0.5F * rough, SINGLE(1.5F));
  return (single)((single_mask)refined & ~(a < least));
}
#endif

#endif
