# shellcheck shell=bash
# Runs the tests under sanitizers and Oclgrind, and measures their coverage.

# instrument NAME CFLAGS [KERNEL_CFLAGS]: builds the library and the test programs in build/NAME.
instrument() {
  say "Building in build/$1"
  # With inlining forced, each instrumented kernel would take minutes to compile.
  KERNEL_CFLAGS="-Dalways_inline= ${3:-}" configure_in "$root/build/$1" --disable-fortran "CFLAGS=$2"
  quietly make_in "$root/build/$1" check TESTS=
}

# The scripts among the tests examine the installed library, and gain nothing from instruments.
run_programs() {
  say "Running the C tests in build/$1"
  make_in "$root/build/$1/tests" VERBOSE=1 check scripts=
}

sanitize_address() {
  local checks="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
  instrument address "-O1 -g1 -fno-omit-frame-pointer $checks"
  ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
    LSAN_OPTIONS=suppressions=$root/tools/leaks.supp run_programs address
}

sanitize_thread() {
  instrument thread "-O1 -g1 -fsanitize=thread"
  # TSan is slow, and the instruction sets do not differ in what their threads share.
  SIXLANE_TEST_DEVICES=${SIXLANE_TEST_DEVICES:-cpu,opencl} \
    TSAN_OPTIONS=allocator_may_return_null=1 run_programs thread
}

sanitize() {
  case $* in
  address | thread) "sanitize_$1" ;;
  "")
    sanitize_address
    sanitize_thread
    ;;
  *) die "the sanitizers are address and thread, not '$*'" ;;
  esac
}

run_oclgrind() {
  say "Running the kernels under Oclgrind"
  build_test_programs
  top_srcdir=$root top_builddir=$objects CC=${CC:-cc} tests/oclgrind/check.sh
}

# measure_coverage [ARGUMENTS]: of the C tests, and of `pytest ARGUMENTS` if there are any.
measure_coverage() {
  local folder=$root/build/coverage part
  # Lines are counted before any optimisation. The kernels need some, to run in tolerable time.
  instrument coverage "-O0 --coverage" "-O1 -fno-early-inlining"
  find "$folder" -name '*.gcda' -delete
  run_programs coverage
  (($# == 0)) || SIXLANE_LIBRARY=$folder/lib/.libs/libsixlane.so run_python_tests "$@"
  quietly gcovr --json "$folder/lines.json" "$folder/lib"
  for part in lib kernels; do
    mkdir -p "$folder/report"
    printf '%s: ' "$part"
    gcovr --add-tracefile "$folder/lines.json" --filter "$part/" --print-summary \
      --html-details "$folder/report/$part.html" | grep '^lines'
  done
  say "The lines are marked in build/coverage/report/lib.html and kernels.html"
}
