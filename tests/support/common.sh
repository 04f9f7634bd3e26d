# shellcheck shell=sh
# What the test scripts share. They run from `make check`, which sets these variables.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}" "${CC:?}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAIL: $*"
  exit 1
}

skip() {
  echo "SKIP: $*"
  exit 77
}

need() {
  for tool; do
    command -v "$tool" >/dev/null || skip "$tool is not installed"
  done
}
