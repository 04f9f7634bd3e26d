#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, ASan and UBSan. `./dev fuzz` calls it.
#
#   run.sh [SECONDS [READER...]]    600 s for each of lattice, job, study, table, kick_map,
#                                   expression, taylor_map and device
#
# WORKERS processes share a reader's corpus; 1 by default. Corpora, logs and findings stay in
# build/fuzz. FUZZ_FOLDER names another folder, which already holds the program. To see a finding
# again: SIXLANE_READER=job build/fuzz/fuzzer FILE. Once it is mended, give it a test.
set -euo pipefail

readonly seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]} > 0)) || readers=(lattice job study table kick_map expression taylor_map device)

if [[ -z ${FUZZ_FOLDER:-} ]]; then
  cd "$(dirname "${BASH_SOURCE[0]}")/../.."
  make --silent -j "$(getconf _NPROCESSORS_ONLN)" -f tests/fuzz/fuzzer.mk
fi
cd "${FUZZ_FOLDER:-build/fuzz}"

# A large request fails, as on a small machine, instead of taking minutes to fill.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=24:quarantine_size_mb=32
export UBSAN_OPTIONS=print_stacktrace=1
# Each save waits for the disk.
TMPDIR=$(mktemp -d -p /dev/shm || mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

# libFuzzer stops at a finding, so it is started again until the time is up.
work() {
  local end=$((SECONDS + seconds)) TIMEFORMAT='processor seconds: %U %S'
  while ((SECONDS < end)); do
    time ./fuzzer -max_total_time=$((end - SECONDS)) -timeout=20 -max_len=32768 \
      -malloc_limit_mb=2000000000 -dict="$1.dict" -artifact_prefix="findings/$1/" \
      -print_final_stats=1 -verbosity=0 "corpus/$1" "seeds/$1" || true
  done
}

status=0
for reader in "${readers[@]}"; do
  export SIXLANE_READER=$reader
  mkdir -p {seeds,corpus,findings,logs}/"$reader"
  rm -f "logs/$reader"/*
  SIXLANE_SEEDS=seeds/$reader ./fuzzer | sort -u >"$reader.dict"
  for ((worker = 0; worker < ${WORKERS:-1}; ++worker)); do
    work "$reader" >"logs/$reader/$worker" 2>&1 &
  done
  wait
  awk -v reader="$reader" -v found="$(find "findings/$reader" -type f | wc -l)" '
    /^stat::number_of_executed_units/ { runs += $2 }
    /^processor seconds:/ { seconds += $3 + $4 }
    END {
      printf "%s: %d runs, %d s of processor time, %d findings\n", reader, runs, seconds, found
      exit runs == 0 || found > 0
    }' "logs/$reader"/* || status=1
done
exit "$status"
