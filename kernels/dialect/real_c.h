/* The primitives of real.h in C. SXL_AVX2, SXL_AVX512 or SXL_NEON picks an instruction set; with
 * none of them a real is a plain double, which is how the rest of the library uses the maths. */
#ifndef SXL_KERNELS_DIALECT_REAL_C_H
#define SXL_KERNELS_DIALECT_REAL_C_H

#include <float.h>
#include <math.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || (FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16)
#error "sixlane needs IEEE 754 double arithmetic: no -ffast-math, and no x87"
#endif

#define GLOBAL
#define STREAM
#define CONSTANT static const
#define CONSTANT_POINTER const
#define SXL_STAGED 0 /* Only a GPU's teams stage the op stream in local memory. */
#define SXL_PATCHED 1
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline, unused))
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

#if defined(SXL_AVX512)
#include <immintrin.h>
#define SXL_LANES 8
typedef double real __attribute__((vector_size(64)));
typedef __mmask8 mask;
#define fused_multiply_add _mm512_fmadd_pd
#define word_product(a, b) ((real_bits)_mm512_mul_epu32((__m512i)(a), (__m512i)(b)))
#define root(a) ((real)_mm512_sqrt_pd(a))
#define nearest(a) _mm512_roundscale_pd(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define is_less(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#define is_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ)
#define opposite _knot_mask8
#define choose(condition, if_true, if_false) _mm512_mask_blend_pd(condition, if_false, if_true)
#define ANY_LANE(condition) ((condition) != 0)

#elif defined(SXL_AVX2)
#include <immintrin.h>
#define SXL_LANES 4
typedef double real __attribute__((vector_size(32)));
typedef int64_t mask __attribute__((vector_size(32)));
#define fused_multiply_add _mm256_fmadd_pd
#define word_product(a, b) ((real_bits)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
#define root(a) ((real)_mm256_sqrt_pd(a))
#define nearest(a) _mm256_round_pd(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define is_less(a, b) ((mask)_mm256_cmp_pd(a, b, _CMP_LT_OQ))
#define is_equal(a, b) ((mask)_mm256_cmp_pd(a, b, _CMP_EQ_OQ))
#define opposite(condition) (~(condition))
#define choose(condition, if_true, if_false) _mm256_blendv_pd(if_false, if_true, (real)(condition))
#define ANY_LANE(condition) (_mm256_movemask_pd((real)(condition)) != 0)

#elif defined(SXL_NEON)
#include <arm_neon.h>
#define SXL_LANES 2
typedef float64x2_t real;
typedef uint64x2_t mask;
#define fused_multiply_add(a, b, c) vfmaq_f64(c, a, b)
#define word_product(a, b) \
  ((real_bits)vmull_u32(vmovn_u64((uint64x2_t)(a)), vmovn_u64((uint64x2_t)(b))))
#define root vsqrtq_f64
#define nearest vrndnq_f64
#define is_less vcltq_f64
#define is_equal vceqq_f64
#define opposite(condition) (~(condition))
#define choose vbslq_f64
#define ANY_LANE(condition) (vmaxvq_u32(vreinterpretq_u32_u64(condition)) != 0)

#else
#define SXL_LANES 1
typedef double real;
typedef int mask;
#define fused_multiply_add fma
#define word_product(a, b) ((real_bits)(uint32_t)(a) * (uint32_t)(b))
#define root sqrt
#define nearest rint
#define is_less(a, b) ((a) < (b))
#define is_equal(a, b) ((a) == (b))
#define opposite(condition) (!(condition))
#define choose(condition, if_true, if_false) ((condition) ? (if_true) : (if_false))
#define ANY_LANE(condition) ((condition) != 0)
#endif

#if SXL_LANES == 1
typedef uint64_t real_bits;
#else
typedef uint64_t real_bits __attribute__((vector_size(sizeof(real))));
#endif

/* Subtracting +0 changes no value, not even -0, and spreads a scalar over the lanes. */
#define SPLAT(a) ((a) - (real){0})
#define fetch_and_increment(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#define replace_zero(word, value) __sync_val_compare_and_swap(word, 0, value)

union real_image {
  real value;
  real_bits bits;
};

INLINE real_bits to_bits(real value) {
  return (union real_image){.value = value}.bits;
}

INLINE real from_bits(real_bits bits) {
  return (union real_image){.bits = bits}.value;
}

INLINE real magnitude(real a) {
  return from_bits(to_bits(a) & 0x7fffffffffffffff);
}

#endif
