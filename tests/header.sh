#!/bin/sh
# The header stands alone, in C99 and in C++, where its names are not mangled.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"

compile() {
  printf '#include <sixlane.h>\n#include <sixlane.h>\nint main(void) { return !sxl_version(); }\n' |
    "$@" -pedantic-errors -Wall -Wextra -Wundef -Werror -I"$top_srcdir/include" -c -o "$work/user.o" -
  nm "$work/user.o" | grep -q ' U sxl_version$' || fail "$1 does not see sxl_version as a C name"
}

need nm
# shellcheck disable=SC2086 # CC may hold options.
compile $CC -x c -std=c99 -Wstrict-prototypes
need c++
compile c++ -x c++ -std=c++11
