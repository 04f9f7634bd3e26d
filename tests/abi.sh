#!/bin/sh
# The library and its header keep the ABI of lib/sixlane.abi, which lacks none of their functions.
# With --update, this writes that description anew, if functions were only added.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
need abidw abidiff
[ "$(getconf LONG_BIT)" = 64 ] || skip "the description is of 64-bit hosts"
header=$top_srcdir/include/sixlane.h
description=$top_srcdir/lib/sixlane.abi
soname=$(sed -n "s/^dlname='\(.*\)'/\1/p" "$top_builddir/lib/libsixlane.la")

# Describes the header on standard input, through a library of empty functions. So a description
# holds no private type, and changes neither with CFLAGS nor with the file that a function is in.
describe() (
  cd "$work"
  $CC -E -P - | tr '\n' ' ' | sed 's/;/;\n/g' |
    sed -E '/^ *typedef/!s/(sxl_[a-z0-9_]+\(.*\));$/\1 {}/' >sixlane.c
  $CC -std=c11 -g -O0 -w -shared -fPIC -o empty.so sixlane.c -Wl,-soname,"$soname" \
    -Wl,--version-script="$top_srcdir/lib/sixlane.map" -Wl,--undefined-version
  abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --no-parameter-names --type-id-style hash empty.so
)

compare() {
  abidiff --no-default-suppression --no-architecture "$@"
}

# To abidiff, one kind of handle in place of another is harmless.
header_keeps_abi() {
  compare --harmless --no-added-syms "$description" "$1"
}

describe <"$header" >"$work/current.abi"
if [ "${1:-}" = --update ]; then
  [ ! -e "$description" ] || header_keeps_abi "$work/current.abi" ||
    fail "this would break old programs; see docs/internals/abi.md"
  cp "$work/current.abi" "$description"
  exit
fi

header_keeps_abi "$work/current.abi" || fail "the header breaks the ABI; see docs/internals/abi.md"
compare --no-added-syms "$description" "$top_builddir/lib/.libs/libsixlane.so" ||
  fail "the library breaks the ABI; see docs/internals/abi.md"

# expect_break EDIT REPORT: the guard refuses the header that this sed command makes, and says why.
expect_break() {
  sed "$1" "$header" | describe >"$work/broken.abi"
  header_keeps_abi "$work/broken.abi" >"$work/report" && fail "the guard lets $1 pass"
  tr -d '\n' <"$work/report" | grep -q "$2" || fail "after $1, abidiff says: $(cat "$work/report")"
}

expect_break '/ sxl_job_cancel(.*;$/d' '1 Removed function.*sxl_job_cancel'
expect_break '/ sxl_job_track(/s/int64_t/int32_t/' 'sxl_job_track(.*size changed from 64 to 32'
expect_break '/ sxl_job_track(/s/int64_t/double/' 'sxl_job_track(.*parameter 2'
expect_break '/ sxl_job_cancel(/s/);/, int32_t now);/' 'sxl_job_cancel(.*parameter 2.*was added'
expect_break '/ sxl_job_cancel(/s/^int32_t/void/' 'sxl_job_cancel(.*return type changed'
expect_break '/ sxl_job_cancel(/s/sxl_job \*/sxl_table */' 'sxl_job_cancel(.*sxl_table'
expect_break '/(\*sxl_progress_callback)/s/int64_t/double/' 'sxl_job_set_progress_callback('

compare "$description" "$work/current.abi" ||
  fail "functions were added: run ./dev abi, and commit lib/sixlane.abi"
