# SXL_FORTRAN
# Builds the Fortran module where a compiler has the parts of Fortran 2008 that it needs. It comes
# before LT_INIT, for which FC=no means that there is no compiler.
AC_DEFUN([_SXL_FORTRAN_OPTION], [
  AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [leave out the Fortran module])])
  AS_IF([test "$enable_fortran" = no], [FC=no])])

AC_DEFUN([SXL_FORTRAN], [
  AC_REQUIRE([_SXL_FORTRAN_OPTION])
  AC_REQUIRE([AC_PROG_FC])
  have_fortran=no
  AS_IF([test "${FC:-no}" != no], [
    AC_LANG_PUSH([Fortran])
    AC_MSG_CHECKING([whether $FC compiles Fortran 2008])
    AC_COMPILE_IFELSE([[
      module conftest
      contains
        impure elemental subroutine inspect(value)
          class(*), intent(inout) :: value
        end subroutine
        logical function whole(values)
          real :: values(:)
          whole = is_contiguous(values)
        end function
      end module]], [have_fortran=yes])
    rm -f conftest.mod
    AC_MSG_RESULT([$have_fortran])
    AC_LANG_POP([Fortran])])
  AS_IF([test "$have_fortran" = no], [
    AS_IF([test "$enable_fortran" = yes], [AC_MSG_ERROR([no Fortran 2008 compiler was found])])
    FC=no])
  AM_CONDITIONAL([FORTRAN], [test "$have_fortran" = yes])

  AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [
    # -frecursive keeps local arrays out of static memory, which threads would share.
    FORTRAN_FLAGS="-frecursive -std=f2008 -Wall -Wextra -Wimplicit-interface"
    AS_IF([test "$enable_werror" = yes], [FORTRAN_FLAGS="$FORTRAN_FLAGS -Werror"])])
  AC_SUBST([FORTRAN_FLAGS])
  # Not includedir: module files depend on the machine, and pkg-config drops -I/usr/include.
  AC_SUBST([fortranmoduledir], ['${libdir}/sixlane/fortran'])
])
