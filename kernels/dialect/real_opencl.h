/* The primitives of real.h in OpenCL C, of which cuda.cu gives CUDA the part with one lane. The
 * host defines SXL_LANES, SXL_WAYS and SXL_STAGED. */
#ifndef SXL_KERNELS_DIALECT_REAL_OPENCL_H
#define SXL_KERNELS_DIALECT_REAL_OPENCL_H

#include "kernels/interface/stream.h"

#define GLOBAL __global
#ifndef __CUDACC_RTC__
#define CONSTANT __constant
#define TEAM_MEMORY __local
#endif
#define CONSTANT_POINTER __constant
/* The operands that a pass gives to a map are its own work, as patched ones are. */
#ifdef SXL_PASS
#define SXL_PATCHED 1
#elif !defined(SXL_PATCHED)
#define SXL_PATCHED 0
#endif
#if SXL_STAGED || SXL_PATCHED
#define STREAM __local
#else
#define STREAM __global
#endif
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

/* A call puts a GPU's batch in memory. That leaves the registers
 * to the ops, but takes several times as long as a short launch's own work. */
#ifdef SXL_SHORT_LAUNCHES
#define OUTLINE INLINE
#else
#define OUTLINE static __attribute__((noinline))
#endif

#define PASTE(a, b) a##b
#define WITH_WIDTH(name, width) PASTE(name, width)
#if SXL_LANES == 1
#define VECTOR(name) name
typedef int mask;
#define ANY_LANE(condition) ((condition) != 0)
#else
#define VECTOR(name) WITH_WIDTH(name, SXL_LANES)
typedef VECTOR(long) mask;
#define ANY_LANE(condition) any(condition)
#endif

typedef VECTOR(double) real;
typedef VECTOR(ulong) real_bits;

#define SPLAT(a) ((real)(a))
#define fused_multiply_add fma
#define word_product(a, b) (((a)&0xffffffffUL) * ((b)&0xffffffffUL))
#define root sqrt
#define nearest rint
#define magnitude fabs
#define is_less(a, b) ((a) < (b))
#define is_equal(a, b) ((a) == (b))
#define opposite(condition) (!(condition))
#define choose(condition, if_true, if_false) ((condition) ? (if_true) : (if_false))
#define to_bits(a) VECTOR(as_ulong)(a)
#define from_bits(a) VECTOR(as_double)(a)
#define fetch_and_increment(counter) atomic_inc(counter)
#define replace_zero(word, value) atomic_cmpxchg(word, 0, value)

#endif
