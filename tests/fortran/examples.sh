#!/bin/sh
# The Fortran examples run, and a failure with no stat= stops a program with its cause.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"

module=$top_builddir/bindings/fortran
export LD_LIBRARY_PATH="$module/.libs:$top_builddir/lib/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
for example in track.f90 stencil.f90; do
  # shellcheck disable=SC2086 # These are lists of options.
  ${FC:?} ${FCFLAGS:-} ${LDFLAGS:-} -I"$module" -o "$work/${example%.f90}" \
    "$top_srcdir/examples/$example" -L"$module/.libs" -lsixlane-fortran \
    -L"$top_builddir/lib/.libs" -lsixlane
done

ring=$top_srcdir/examples/ring.json
"$work/track" "$ring" cpu >"$work/cpu"
[ "$(sort -u "$work/cpu" | wc -l)" -eq 5 ] || fail "track printed: $(cat "$work/cpu")"
"$work/track" absent.json cpu 2>"$work/log" && fail "track went on without its lattice"
grep -q '^sixlane: .*absent.json' "$work/log" || fail "track said: $(cat "$work/log")"

if ! "$work/stencil" "${SIXLANE_TEST_PLATFORM:-portable computing}" 2>"$work/log"; then
  grep -q 'there is no device' "$work/log" || fail "stencil said: $(cat "$work/log")"
  skip "stencil needs PoCL, or the name of another platform in SIXLANE_TEST_PLATFORM"
fi
