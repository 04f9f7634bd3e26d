#!/bin/sh
# C, C++ and Fortran programs build against the installed library. It works from another folder,
# without the source tree and without OpenCL.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
need "${PKG_CONFIG:?}"

${MAKE:?} -C "$top_builddir" install DESTDIR="$work/root" >"$work/log" 2>&1 ||
  fail "make install: $(cat "$work/log")"
packages=$(dirname "$(find "$work/root" -name sixlane.pc)")
installed=$(dirname "$(find "$work/root" -name libsixlane.so)")

# build PROGRAM SOURCE PACKAGE COMPILER: pkg-config alone tells the compiler of sixlane.
build() {
  flags=$(PKG_CONFIG_SYSROOT_DIR=$work/root PKG_CONFIG_LIBDIR=$packages PKG_CONFIG_PATH='' \
    PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
    $PKG_CONFIG --cflags --libs "$3")
  # shellcheck disable=SC2086 # These are lists of options.
  (cd "$work" && $4 ${LDFLAGS:-} -o "$1" "$top_srcdir/$2" $flags)
}

# Runs an example that tracks, and prints its numbers in one form.
track() {
  LD_LIBRARY_PATH=$installed "$work/$1" "$top_srcdir/examples/ring.json" cpu >"$work/output"
  LC_ALL=C awk '{ printf "%.17g\n", $1 }' "$work/output"
}

build user tests/install/user.c sixlane "$CC ${CFLAGS:-}"
build track examples/track.c sixlane "$CC ${CFLAGS:-}"
track track >"$work/tracked"
[ "$(sort -u "$work/tracked" | wc -l)" -eq 5 ]

untested=
if command -v c++ >/dev/null; then
  build user++ tests/install/user.cpp sixlane "c++ -std=c++11 -Wall -Wextra -Werror"
  [ "$(LD_LIBRARY_PATH=$installed "$work/user++")" = "px = -0.375" ] || fail "the C++ program"
else
  untested="$untested; there is no C++ compiler"
fi

if [ "${FC:?}" != no ]; then
  build track-fortran examples/track.f90 sixlane-fortran "$FC ${FCFLAGS:-}"
  track track-fortran | cmp - "$work/tracked" || fail "Fortran and C give different results"
  ! ldd "$installed/libsixlane.so" | grep fortran || fail "libsixlane needs a Fortran run-time"
else
  untested="$untested; the Fortran module was not built"
fi

mkdir "$work/elsewhere" "$work/no-loader" "$work/no-drivers"
: >"$work/no-loader/libOpenCL.so.1" # The search for the loader ends here, and fails.
cd "$work/elsewhere"

# Runs a command that sees empty folders in place of the source and the build.
out_of_reach() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --user --map-root-user --mount sh -c \
    'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"' \
    sh "$top_builddir" "$top_srcdir" "$@"
}

hide=out_of_reach
out_of_reach test ! -e "$top_srcdir/kernels" || hide=

# expect TEXT DEVICE SETTING...
expect() {
  text=$1 device=$2
  shift 2
  output=$($hide env LD_LIBRARY_PATH="$installed" "$@" "$work/user" "$device") || true
  case $output in
  *"$text"*) ;;
  *) fail "on $device with $*, expected '$text' but got: $output" ;;
  esac
}

for absence in LD_LIBRARY_PATH="$work/no-loader:$installed" OCL_ICD_VENDORS="$work/no-drivers"; do
  expect "px = -0.375" cpu "$absence"
  expect "No OpenCL driver was found" opencl "$absence" OCL_ICD_FILENAMES=
done
[ -n "$hide" ] || untested="$untested; unshare is not allowed to hide the source tree"
[ -z "$untested" ] || skip "all else passed$untested"
