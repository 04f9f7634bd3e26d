# shellcheck shell=bash
# The folders of ./dev, and its ways of running things.

readonly root=$PWD
readonly objects=$root/build/obj prefix=$root/build/prefix venv=$root/build/venv
readonly python=${PYTHON:-python3}
jobs=$(getconf _NPROCESSORS_ONLN)
readonly jobs

say() {
  printf '==> %s\n' "$*" >&2
}

die() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    die "failed: $*"
  }
}

# when_changed STAMP INPUTS COMMAND...: runs COMMAND unless it last succeeded with the same INPUTS.
when_changed() {
  local stamp=$1 inputs=$2
  shift 2
  [[ -f $stamp && $(<"$stamp") == "$inputs" ]] && return 0
  rm -f "$stamp"
  "$@"
  printf '%s\n' "$inputs" >"$stamp"
}

# Runs the given functions at the same time. The first shows its output at once, and each other when
# those before it have ended.
side_by_side() {
  local logs task failed=()
  local -A process_of
  logs=$(mktemp -d)
  for task; do
    (
      trap - INT # The background would ignore Ctrl-C.
      [[ $task == "$1" ]] || exec >"$logs/$task" 2>&1
      "$task"
    ) &
    process_of[$task]=$!
  done
  for task; do
    wait "${process_of[$task]}" || failed+=("$task")
    [[ $task == "$1" ]] || cat "$logs/$task" >&2
  done
  rm -r "$logs"
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
}
