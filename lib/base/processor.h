/* Whether an x86 processor can run the code that is compiled for AVX2. */
#ifndef SXL_BASE_PROCESSOR_H
#define SXL_BASE_PROCESSOR_H

#ifdef __x86_64__
#include <stdbool.h>

/* The compiler's test also asks whether the operating system saves the registers. */
static inline bool sxl_has_avx2(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

#endif
