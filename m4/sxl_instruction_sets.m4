# SXL_INSTRUCTION_SETS
# Decides which vector kernels to build. Which of them to run is decided at run time.
AC_DEFUN([SXL_INSTRUCTION_SETS], [
  AC_REQUIRE([AC_CANONICAL_HOST])
  AC_DEFINE_UNQUOTED([HOST_CPU], ["$host_cpu"], [The kind of processor.])
  AS_CASE([$host_cpu],
    [x86_64], [AC_DEFINE([HAVE_X86_KERNELS], [1], [Define to use the AVX2 and AVX-512 kernels.])],
    [aarch64], [AC_DEFINE([HAVE_NEON_KERNELS], [1], [Define to use the NEON kernels.])])
  AC_SUBST([AVX2_CFLAGS], ["-DSXL_AVX2 -mavx2 -mfma"])
  AC_SUBST([AVX512_CFLAGS], ["-DSXL_AVX512 -mavx512f -mavx512dq -mfma"])
  AS_CASE([$host_cpu],
    [x86_64], [JET_VECTOR_CFLAGS=$AVX2_CFLAGS],
    [aarch64], [JET_VECTOR_CFLAGS=-DSXL_NEON])
  AC_SUBST([JET_VECTOR_CFLAGS])
  AM_CONDITIONAL([VECTOR_KERNELS], [test -n "$JET_VECTOR_CFLAGS"])
  AM_CONDITIONAL([X86_KERNELS], [test "$host_cpu" = x86_64])
  AM_CONDITIONAL([NEON_KERNELS], [test "$host_cpu" = aarch64])
])
