# shellcheck shell=bash
# Runs the tests.

run_c_tests() {
  say "Running the C tests"
  if [[ ${NEED_NVRTC:-0} != 0 ]]; then
    local nvrtc
    nvrtc=$(find "$root/build/nvrtc" -name 'libnvrtc.so.*')
    [[ -f $nvrtc ]] || die "build/nvrtc has no NVRTC; delete build/nvrtc.stamp, and try again"
    local -x SIXLANE_TEST_NVRTC=${nvrtc##*.}
    local -x LD_LIBRARY_PATH=${nvrtc%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  fi
  # With VERBOSE, Automake prints the log of each test that fails.
  make_in "$objects" VERBOSE=1 check
}

run_pytest() {
  say "Running the Python tests"
  # The tests start Python hundreds of times, so it should neither compile its modules again nor
  # start threads that spin.
  env -u PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX="$root/build/cache/python" \
    OPENBLAS_NUM_THREADS=1 "$venv/bin/python" -m pytest "$@"
}

run_python_tests() {
  run_pytest --numprocesses "$jobs" --dist worksteal "$@"
}

build_test_programs() {
  quietly make_in "$objects" check TESTS=
}

build_for_tests() {
  build "${test_requirements[@]}"
  ((${#pytest_arguments[@]} > 0)) || build_test_programs
}

# One follows the other, since micromamba locks its cache.
get_julia_and_elegant() {
  install_julia || { [[ ${NEED_JULIA:-0} == 0 ]] && say "Going on without them"; } || return
  install_elegant || { [[ ${NEED_ELEGANT:-0} == 0 ]] && say "Going on without them"; }
}

# It shows that the tarball is whole. The test programs read no file of the project, so it is enough
# that they build: `./dev test` has run the same code.
test_tarball() {
  say "Building and testing the release tarball"
  # shellcheck disable=SC2016 # Make expands it.
  quietly make_in "$objects" VERBOSE=1 'TESTS=$(scripts)' \
    DISTCHECK_CONFIGURE_FLAGS="${CONFIGURE_FLAGS:-}" distcheck
}
