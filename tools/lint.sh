# shellcheck shell=bash
# Runs the linters.

# Lists the project's own files that match a pattern, each ended by a NUL.
sources() {
  find bench bindings examples include kernels lib tests -type f -name "$1" -print0
}

lint_c_format() {
  { sources '*.[ch]' && sources '*.[ch]pp' && sources '*.c[lu]'; } | xargs -0 clang-format --dry-run --Werror
}

lint_c() {
  local flags
  read -ra flags < <(pkg-config --cflags json-c zlib check)
  # The filter drops clang's count of the warnings that it hid in system headers.
  sources '*.c' | xargs -0 -P "$jobs" -I '{}' clang-tidy --quiet '{}' -- -std=c11 -DHAVE_CONFIG_H \
    -I"$objects" -Iinclude -I. -Ilib -Itests "${flags[@]}" 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

# The C++ is checked as it is compiled for tapes, for jets, and for both kinds of tangent step.
lint_cpp() {
  printf '%s\n' -USXL_TERMS -DSXL_TERMS=3 '-DSXL_TERMS=1 -DSXL_'{FIXED,VARIED}_OPERANDS |
    xargs -P "$jobs" -L 1 clang-tidy --quiet \
      lib/derivatives/compiled_maps.cpp -- -std=gnu++17 -nostdinc++ -Iinclude -I. -Ilib 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

lint_shell() {
  shellcheck --external-sources --check-sourced dev .ci/run &&
    sources '*.sh' | xargs -0 shellcheck
}

lint_python() {
  "$venv/bin/ruff" check --quiet
}

lint_python_format() {
  "$venv/bin/ruff" format --quiet --diff
}

lint_python_types() {
  "$venv/bin/mypy" --no-error-summary
}

run_linters() {
  local linter failed=()
  for linter in c_format c cpp shell python python_format python_types; do
    say "Linting: ${linter//_/ }"
    "lint_$linter" || failed+=("$linter")
  done
  ((${#failed[@]} == 0)) || die "these linters failed: ${failed[*]}"
}

# Linting divides finely, so it is the work that fills the time that the tests leave.
run_linters_when_idle() {
  renice -n 10 -p "$BASHPID" >/dev/null
  run_linters
}
