#!/bin/sh
# Dependencies run one way, in the order of the tables in docs/internals/architecture.md: by
# #include, by link and by Python's imports. No files form a circle, even inside one folder.
# shellcheck source=tests/support/common.sh
. "${top_srcdir:?}/tests/support/common.sh"
need nm tsort python3

page=$top_srcdir/docs/internals/architecture.md
checkers=$top_srcdir/tests/layers

# Prints each file of the tree at $1 with each file that it includes, and once with itself.
includes() {
  (cd "$1" && find kernels lib \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cl' -o -name '*.def' \) \
    ! -path lib/kernel_source.c -exec awk -F '"' '
      FNR == 1 { print FILENAME, FILENAME }
      /^ *# *include *".*\// { print FILENAME, ($2 ~ /^kernels\// ? "" : "lib/") $2 }' {} +)
}

# Prints each source file of the tree at $1 with each one whose symbols it uses. The objects lie in
# the tree at $2, where those of removed sources may remain.
links() {
  (cd "$2" && find lib -name '*.o') | while read -r object; do
    source=$(echo "$object" | sed -E 's,/\.libs/,/,; s,/lib[a-z0-9]+_la-,/,; s,\.o$,.c,')
    [ -f "$1/$source" ] || source=${source}pp
    if [ -f "$1/$source" ] && [ "$source" != lib/kernel_source.c ]; then
      nm -gP "$2/$object" | sed "s,^,$source ,"
    fi
  done | awk '
    $3 == "U" { uses[$1 " " $2] = $2 }
    $3 != "U" { owner[$2] = $1 }
    END { for (use in uses) if (uses[use] in owner) { split(use, part); print part[1], owner[part[2]] } }'
}

# Prints each breach, beginning with a path and a colon. The arguments are those of links().
breaches() {
  { includes "$1" && links "$1" "$2"; } | sort -u >"$work/uses"
  awk -f "$checkers/folders.awk" "$page" "$work/uses"
  LC_ALL=C tsort "$work/uses" 2>&1 >/dev/null | sed -En 's,^tsort: ((kernels|lib)/.*),\1: it is in a circle,p'
  # shellcheck disable=SC2016,SC2046 # The backticks are Markdown's, and each folder is an argument.
  (cd "$1/bindings/python" && python3 "$checkers/imports.py" sixlane \
    $(sed -En 's,^\| `sixlane` \|.*,.,p; s,^\| `sixlane/([a-z_/]+)` \|.*,\1,p' "$page")) || true
}

[ -n "$(links "$top_srcdir" "$top_builddir")" ] || fail "the library's objects were not found"
found=$(breaches "$top_srcdir" "$top_builddir")
[ -z "$found" ] || fail "$found"

# plant FILE [LINE...] writes a file of a tree that has known breaches.
plant() {
  file=$work/tree/$1
  shift
  mkdir -p "$(dirname "$file")"
  printf '%s\n' '' "$@" >"$file"
  case $file in *.c) $CC -w -I"$work/tree/lib" -c -o "${file%.c}.o" "$file" ;; esac
}

plant lib/base/low.h
plant lib/tracking/job/high.h '#include "base/low.h"'
plant lib/tracking/job/high.c 'void low(void); void high(void) { low(); }'
plant lib/base/low.c 'void low(void) {}'
plant kernels/maps/includes_lib.h '#include "base/low.h"'
plant lib/tracking/records/includes_nested.h '#include "tracking/job/high.h"'
plant lib/base/links_up.c 'void high(void); void up(void) { high(); }'
plant lib/backends/gpu/includes_sibling.h '#include "backends/cpu/cpu.h"'
plant lib/base/new/unlisted.h
plant lib/optics/circle_a.c 'void b(void); void a(void) { b(); }'
plant lib/optics/circle_b.c 'void a(void); void b(void) { a(); }'
package=bindings/python/sixlane
for folder in . _ffi _optics; do
  plant "$package/$folder/__init__.py"
done
plant $package/_ffi/imports_up.py 'def late():' '    from .._optics import circle_c'
plant $package/_optics/circle_c.py 'from . import circle_d'
plant $package/_optics/circle_d.py 'from . import circle_c'

found=$(breaches "$work/tree" "$work/tree" | sed 's,:.*,,; s,.*/,,; s,circle_[cd],circle,' | sort -u | xargs)
[ "$found" = "circle.py circle_a.c circle_b.c imports_up.py includes_lib.h includes_nested.h \
includes_sibling.h links_up.c unlisted.h" ] || fail "in a tree with known breaches, it finds: $found"
