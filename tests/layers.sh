#!/bin/sh
# Each folder includes only from itself and from those above it in
# docs/internals/architecture.md's table.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"

# Prints each breach in the tree at $1. A name with no folder is a kernel's, or a public header's.
breaches() {
  (cd "$1" && find kernels lib -mindepth 1 \( -name '*.[ch]' -o -name '*.cl' -o -name '*.def' \) \
    ! -path lib/kernel_source.c -exec awk '
      FILENAME == ARGV[1] {
        cells = split($0, cell, "|")
        for (rest = cells > 2 ? cell[2] : ""; match(rest, /`(kernels|lib\/[a-z]+)/);) {
          row[substr(rest, RSTART + 1, RLENGTH - 1)] = FNR
          rest = substr(rest, RSTART + RLENGTH)
        }
        next
      }
      FNR == 1 {
        own = FILENAME
        sub("/[^/]*$", "", own)
        if (!(own in row)) print FILENAME ": the table lacks " own
      }
      /^ *# *include *".*\// {
        split($0, part, /["\/]/)
        other = "lib/" part[2]
        if (other != own && !((other in row) && (own in row) && row[other] < row[own]))
          print FILENAME ":" FNR ": " $0
      }' "$2" {} +)
}

table=$top_srcdir/docs/internals/architecture.md
found=$(breaches "$top_srcdir" "$table")
[ -z "$found" ] || fail "$found"

mkdir -p "$work/kernels" "$work/lib/base" "$work/lib/cpu" "$work/lib/new"
echo '#include "base/error.h"' | tee "$work/kernels/up.h" "$work/lib/cpu/down.c" >"$work/lib/base/own.c"
echo '#include "tracking/job/job.h"' >"$work/lib/base/up.c"
echo '#include "backends/opencl/api.h"' >"$work/lib/cpu/across.c"
echo >"$work/lib/new/unlisted.c"
found=$(breaches "$work" "$table" | cut -d: -f1 | sort | xargs)
[ "$found" = "kernels/up.h lib/base/up.c lib/cpu/across.c lib/new/unlisted.c" ] ||
  fail "in a tree with four breaches, it finds: $found"
