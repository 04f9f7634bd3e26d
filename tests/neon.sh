#!/bin/sh
# The NEON kernels, cross-compiled and emulated, give the bits of this machine's portable ones.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
cross=aarch64-linux-gnu-gcc
need $cross qemu-aarch64
echo '#include <math.h>' | $cross -E - >/dev/null || skip "$cross has no C library"

# With relative paths and one file at a time, ccache can answer for a copy of the sources.
cd "$work"
ln -s "$top_srcdir" source
ln -s "$top_builddir" build
lib=source/lib
tests=source/tests
{
  grep -v HAVE_X86_KERNELS "$top_builddir/config.h"
  echo '#define HAVE_NEON_KERNELS 1'
} >config.h

compile() {
  $cross -std="${standard:-c11}" -pthread -fno-math-errno -ffp-contract=off -Wall -Wextra -Werror -I. \
    -Isource/include -Isource -I"$lib" -I"$tests" "$@"
}

cpu=$lib/backends/cpu
for source in "$cpu/narrow.c" "$cpu/passes.c" "$cpu/wide.c" "$tests/maths/lanes.c"; do
  compile -O2 -DSXL_NEON -c -o "neon_$(basename "$source" .c).o" "$source"
done

# The maps with derivatives would take minutes to compile with their operators inlined.
compile_maps() (
  standard=gnu++17
  compile -O0 -nostdinc++ -fno-exceptions -Dalways_inline= "$@" \
    -c -o "maps$(printf %s "$@").o" "$lib/derivatives/compiled_maps.cpp"
)

compile_maps -USXL_TERMS
for set in -DSXL_NEON -USXL_NEON; do
  compile_maps $set -DSXL_TERMS=1
  compile_maps $set -DSXL_TERMS=3
  compile_maps $set -DSXL_TERMS=1 -DSXL_FIXED_OPERANDS
  compile_maps $set -DSXL_TERMS=1 -DSXL_VARIED_OPERANDS
done

# lib/io is left out, since json-c and zlib are seldom installed for another target. The linker
# drops the functions that call it.
set -- "$tests/neon/fingerprint.c" "$tests/maths/samples.c" build/lib/kernel_source.c
for fixture in beams lifetimes lines ring tables; do
  set -- "$@" "$tests/support/$fixture.c"
done
for source in "$lib"/*/*.c "$lib"/*/*/*.c; do
  case $source in
  "$lib"/io/*) ;;
  *) set -- "$@" "$source" ;;
  esac
done
for source; do
  compile -O0 -ffunction-sections -fdata-sections -c -o "$(echo "$source" | tr / _).o" "$source"
done
compile -Wl,--gc-sections -o fingerprint ./*.o -lm -ldl

loader=$($cross -print-file-name=ld-linux-aarch64.so.1)
qemu-aarch64 -L "$(dirname "$loader")/.." ./fingerprint cpu:neon >neon.txt
"$top_builddir/tests/fingerprint" cpu:portable >native.txt
for state in 1 0 -1 -3; do
  grep -q -- "^state $state " neon.txt || fail "no particle ends in state $state"
done
diff native.txt neon.txt || fail "this machine (<) and NEON (>) differ"
echo "$(wc -l <neon.txt) lines are the same"
