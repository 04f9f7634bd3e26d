# SXL_CXX
# One file is C++, for its operators, and needs no C++ library. So the C compiler's driver and flags
# serve for it, with any target or sanitizer that they name.
AC_DEFUN([SXL_CXX], [
  CXX=$CC
  CXXFLAGS=$CFLAGS
  AC_PROG_CXX
  AC_LANG_PUSH([C++])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[template <class T> T twice(T a) { return a + a; }]])], [],
    [AC_MSG_ERROR([$CC must also compile C++ (on Debian: g++)])])
  AC_LANG_POP([C++])
])
