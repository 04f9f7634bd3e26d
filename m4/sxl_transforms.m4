# SXL_TRANSFORMS: finds the libraries of Fourier transforms that particle-in-cell needs. Each is
# used if it is there, unless --without-NAME is given; --with-NAME makes its absence an error.
AC_DEFUN([SXL_TRANSFORMS], [
AC_ARG_WITH([fftw], [AS_HELP_STRING([--without-fftw],
  [leave out FFTW, which is under the GPL, and with it particle-in-cell on the CPU])],
  [], [with_fftw=check])
have_fftw=no
AS_IF([test "$with_fftw" != no],
  [PKG_CHECK_MODULES([FFTW], [fftw3 >= 3.3], [have_fftw=yes], [:])])
AS_IF([test "$have_fftw" = yes], [
  AC_DEFINE([HAVE_FFTW], [1], [Define if the CPU back end uses FFTW.])
  DEPENDENCIES_CFLAGS="$DEPENDENCIES_CFLAGS $FFTW_CFLAGS"
  DEPENDENCIES_LIBS="$DEPENDENCIES_LIBS $FFTW_LIBS"
], [test "$with_fftw" = yes], [AC_MSG_ERROR([FFTW 3.3 is needed (libfftw3-dev)])],
  [AC_MSG_NOTICE([without FFTW, the CPU back end has no particle-in-cell])])

AC_ARG_WITH([vkfft], [AS_HELP_STRING([--without-vkfft],
  [leave out VkFFT, and with it particle-in-cell on OpenCL devices])], [], [with_vkfft=check])
have_vkfft=no
AS_IF([test "$with_vkfft" != no], [AC_CHECK_HEADER([vkFFT.h], [have_vkfft=yes], [],
  [#define CL_TARGET_OPENCL_VERSION 120
#define VKFFT_BACKEND 3])])
AS_IF([test "$have_vkfft" = yes],
  [AC_DEFINE([HAVE_VKFFT], [1], [Define if the OpenCL back end uses VkFFT.])],
  [test "$with_vkfft" = yes], [AC_MSG_ERROR([VkFFT is needed (libvkfft-dev)])],
  [AC_MSG_NOTICE([without VkFFT, OpenCL devices have no particle-in-cell])])
])
