#!/bin/sh
# The library exports what the header declares and sixlane.map lists: no more, and no less.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
need nm readelf ldd
library=$top_builddir/lib/.libs/libsixlane.so

# An absolute symbol is the name of a version.
nm --dynamic --defined-only "$library" | awk '$2 != "A" { print $3 }' >"$work/versioned"
grep -v '@@SIXLANE_' "$work/versioned" && fail "these symbols have no version"
sed 's/@.*//' "$work/versioned" | sort >"$work/exported"
grep -qx sxl_job_track "$work/exported" || fail "the exports could not be read"

sed -n 's/^ *\(sxl_[a-z0-9_]*\);$/\1/p' "$top_srcdir/lib/sixlane.map" | sort >"$work/listed"
diff "$work/listed" "$work/exported" || fail "sixlane.map (<) and the library (>) differ"

$CC -E -P "$top_srcdir/include/sixlane.h" | grep -o 'sxl_[a-z0-9_]*(' | tr -d '(' |
  sort >"$work/declared"
diff "$work/declared" "$work/exported" || fail "sixlane.h (<) and the library (>) differ"

ldd -r "$library" 2>&1 | grep -E 'undefined symbol|not found' && fail "the library is incomplete"
readelf --dynamic "$library" | grep OpenCL && fail "the library needs OpenCL in order to load"
nm --dynamic --undefined-only "$library" |
  grep -E ' (abort|_?exit|__assert_fail|puts|(__)?f?printf(_chk)?|setlocale|signal)(@|$)' &&
  fail "the library may print, exit, or change what belongs to the process"
echo "$(wc -l <"$work/exported") functions are declared, listed and exported"
