AC_PREREQ([2.69])
AC_INIT([sixlane], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([include/sixlane.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# The ABI's version, apart from the release's. For a release that
#   - only changes code:  raise the revision;
#   - adds functions:     raise the minor number, and set the revision to 0.
# The major number would mean that old programs break, so it stays.
abi_major=0
abi_minor=1
abi_revision=0
AC_SUBST([LIBTOOL_VERSION], ["$((abi_major + abi_minor)):$abi_revision:$abi_minor"])
AC_DEFINE_UNQUOTED([SXL_ABI_MAJOR], [$abi_major], [The ABI's major number.])
AC_DEFINE_UNQUOTED([SXL_ABI_MINOR], [$abi_minor], [The ABI's minor number.])

AC_CANONICAL_HOST
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
# One file is C++, for its operators, and needs no C++ library. So the C compiler's driver and flags
# serve for it, with any target or sanitizer that they name.
CXX=$CC CXXFLAGS=$CFLAGS
AC_PROG_CXX
AC_LANG_PUSH([C++])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [], [AC_MSG_ERROR([$CC must also compile C++ (on Debian: g++)])])
AC_LANG_POP([C++])
AC_PROG_AWK
AM_PROG_AR
SXL_FORTRAN
LT_INIT([disable-static])

PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([DEPENDENCIES], [json-c >= 0.15 zlib >= 1.2.11])
AC_CHECK_HEADER([CL/cl.h], [], [AC_MSG_ERROR([the OpenCL headers are needed (opencl-headers)])],
  [#define CL_TARGET_OPENCL_VERSION 120])
AC_SEARCH_LIBS([fma], [m])
AC_SEARCH_LIBS([fesetenv], [m])
AC_SEARCH_LIBS([dlopen], [dl])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
PKG_CHECK_MODULES([MPFR], [mpfr], [have_mpfr=yes], [have_mpfr=no])
AM_CONDITIONAL([HAVE_TEST_LIBRARIES], [test "$have_check$have_mpfr" = yesyes])

AC_ARG_VAR([KERNEL_CFLAGS], [C compiler flags for the CPU kernels, which follow CFLAGS])
SXL_INSTRUCTION_SETS

WARNINGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

# Equal bits need these whatever else is asked for, so they follow even the CFLAGS given to make.
AC_SUBST([EXACT_FLAGS], ['-fno-fast-math -fno-math-errno -ffp-contract=off'])
AC_SUBST([EXACT_ARITHMETIC], ['override CFLAGS += $(late_cflags) $(EXACT_FLAGS)
override CXXFLAGS += $(late_cflags) $(EXACT_FLAGS)'])
AM_SUBST_NOTMAKE([EXACT_ARITHMETIC])

AC_CONFIG_FILES([Makefile lib/Makefile tests/Makefile sixlane.pc])
AC_CONFIG_FILES([bindings/fortran/Makefile bindings/fortran/sixlane-fortran.pc
  tests/fortran/Makefile])
AC_OUTPUT
