#!/bin/sh
# Under Oclgrind, every op and every pass runs, and none races, leaves its buffers, uses an
# uninitialised value or misuses OpenCL. It is too slow for `make check`; `./dev oclgrind` runs it.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"

driver=${OCLGRIND_DRIVER:-/usr/lib/oclgrind/liboclgrind-rt-icd.so}
[ -e "$driver" ] || fail "there is no $driver; OCLGRIND_DRIVER names another"
mkdir "$work/vendors"
echo "$driver" >"$work/vendors/oclgrind.icd"
cp "$top_srcdir/tests/oclgrind/coverage.cl" "$work"
$CC -shared -fPIC -o "$work/keep_buffers.so" "$top_srcdir/tests/oclgrind/keep_buffers.c"

# Optimising or inlining makes instructions that the search for uninitialised values does not know.
# Without carets, the compiler does not print its count of warnings.
options="-cl-opt-disable -Dalways_inline= -fno-caret-diagnostics -include $work/coverage.cl"

# Oclgrind counts as a GPU. Emulating one tries the path without 64-bit atomics. A kernel that
# Oclgrind abandons reports no error, and is launched until the memory is full: hence the limit.
status=0
OCL_ICD_VENDORS=$work/vendors OPENCL_LAYERS=$work/keep_buffers.so OCLGRIND_BUILD_OPTIONS=$options \
  OCLGRIND_DATA_RACES=1 OCLGRIND_UNINITIALIZED=1 OCLGRIND_CHECK_API=1 OCLGRIND_MAX_WGSIZE=4 \
  OCLGRIND_MAX_ERRORS=10000 SIXLANE_TEST_DEVICES=opencl,opencl+emulate_gpu \
  prlimit --as=6000000000 "$top_builddir/tests/tour" >"$work/output" 2>"$work/log" || status=$?

grep -v '^ran ' "$work/output"
[ ! -s "$work/log" ] || fail "Oclgrind's findings begin: $(head -n 60 "$work/log")"
[ "$status" = 0 ] || fail "the tour ended with status $status"

# The lists come from the kernels' own headers, so a new op or pass fails here until the tour has it.
cat >"$work/lists.c" <<'END'
#include "kernels/interface/pass_list.h"
#include "kernels/interface/stream.h"
#include <stdio.h>
#define SHOW_PASS(kind, name) puts("ran " #name);
int main(void) {
  for (int kind = OP_END + 1; kind < OP_KINDS; ++kind) {
    printf("ran op->op.kind=%d\n", kind);
  }
  SXL_PASSES(SHOW_PASS)
}
END
$CC -I"$top_srcdir" -o "$work/lists" "$work/lists.c"
"$work/lists" | sort >"$work/all"
missed=$(sort -u "$work/output" | comm -23 "$work/all" -)
[ -z "$missed" ] || fail "tour.c must grow, for no kernel $missed"
grep -q '^ran barrier' "$work/output" || fail "no stream was staged"
grep -q '^ran a superinstruction' "$work/output" || fail "no superinstruction ran"
echo "All $(grep -c = "$work/all") ops and all $(grep -vc = "$work/all") passes ran, with no finding"
