#!/bin/sh
# The installed library works from another folder, without the source tree and without OpenCL.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
need "${PKG_CONFIG:?}"

${MAKE:?} -C "$top_builddir" install DESTDIR="$work/root" >"$work/log" 2>&1 ||
  fail "make install: $(cat "$work/log")"
package=$(find "$work/root" -name sixlane.pc)
installed=$(dirname "$(find "$work/root" -name libsixlane.so)")
flags=$(PKG_CONFIG_SYSROOT_DIR=$work/root PKG_CONFIG_LIBDIR=$(dirname "$package") PKG_CONFIG_PATH='' \
  PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 $PKG_CONFIG --cflags --libs sixlane)
# shellcheck disable=SC2086 # These are lists of options.
$CC ${CFLAGS:-} ${LDFLAGS:-} -o "$work/user" "$top_srcdir/tests/install/user.c" $flags
# shellcheck disable=SC2086
$CC ${CFLAGS:-} ${LDFLAGS:-} -o "$work/track" "$top_srcdir/examples/track.c" $flags
LD_LIBRARY_PATH=$installed "$work/track" "$top_srcdir/examples/ring.json" cpu >"$work/tracked"
[ "$(sort -u "$work/tracked" | wc -l)" -eq 5 ]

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
[ -n "$hide" ] || skip "all passed, but the source tree could not be hidden: unshare is not allowed"
