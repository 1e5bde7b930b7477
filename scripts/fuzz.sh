# shellcheck shell=bash
# The fuzzers that docs/internals/fuzzing.md describes.

FUZZER=build/sanitized/bin/curvet_fuzz

build_fuzzer() {
  configure_sanitized
  say "Building the fuzzer"
  compile build/sanitized curvet_fuzz
}

# run_fuzzer TARGET CORPUS [FLAG...] shows libFuzzer's output only if it fails.
run_fuzzer() {
  local log=build/fuzz/$1.log
  mkdir -p "$2" build/fuzz/failures
  # Honest messages all take one path through constant-time code, so only -keep_seed keeps each.
  $FUZZER "--target=$1" "${@:2}" -keep_seed=1 -max_len=2048 -timeout=60 -print_funcs=0 \
    "-artifact_prefix=build/fuzz/failures/$1-" 2>"$log" || {
    grep -vP '^#\d+\t' "$log" >&2
    fail "the target $1 failed. To repeat an input: $FUZZER --target=$1 FILE"
  }
  say "$1: $(grep -oP 'DONE +\Kcov: \d+' "$log") edges. $(grep '^Accepted' "$log")"
}

test_fuzz() {
  local targets name runs pid pids=()
  build_fuzzer
  targets=$($FUZZER --list)
  rm -rf build/fuzz/brief
  while read -r name runs; do
    run_fuzzer "$name" "build/fuzz/brief/$name" -seed=9767 "-runs=$runs" &
    pids+=($!)
  done <<<"$targets"
  for pid in "${pids[@]}"; do wait "$pid"; done
}

# fuzz [TARGET] [--seconds N]
fuzz() {
  local seconds=60 chosen="" names name
  while (($#)); do
    if [[ $1 == --seconds && ${2:-} =~ ^[1-9][0-9]{0,8}$ ]]; then
      seconds=$2
      shift
    elif [[ $1 != -* && -z $chosen ]]; then
      chosen=$1
    else
      fail "usage: ./run fuzz [TARGET] [--seconds N]"
    fi
    shift
  done
  build_fuzzer
  names=$($FUZZER --list | cut -d' ' -f1 | xargs)
  [[ -z $chosen || " $names " == *" $chosen "* ]] || fail "the targets are $names; not '$chosen'"
  for name in ${chosen:-$names}; do
    run_fuzzer "$name" "build/fuzz/corpus/$name" "-max_total_time=$seconds"
  done
}
