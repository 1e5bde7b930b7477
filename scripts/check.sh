# shellcheck shell=bash
# The suites of ./run test and the checks of ./run lint.

SUITES="unit compatibility limb32 aarch64 constant-time proof e2e postgres tools applications"
SUITES+=" sdks packages deploy fuzz sanitizers"

# Each test is in one of two tiers. The quick one is a part of unit, e2e and sdks, and needs only
# what apt, npm and PyPI give on Debian 12. TIER is quick, rest, or all for both.
TIER=all

# run_tests [all | rest [--without SUITE...] | SUITE... | portability [PART...]]
run_tests() {
  case $* in
    "") TIER=quick && set -- unit e2e sdks ;;
    all | rest) TIER=$1 && set -- ;;
    "rest --without "*) TIER=rest && shift ;;
  esac
  mkdir -p build
  local -x CURVET_SKIPS=$PWD/build/skips.$$ # tests/support/{main.cc,skips.mjs} add to it.
  : >"$CURVET_SKIPS"
  if [[ ${1:-} == portability ]]; then
    test_portability "${@:2}"
    return
  fi
  run_steps test "$SUITES" "$@"
  [[ $TIER != quick ]] || say "That was the quick tier. './run test rest' runs the other tests."
  say "No test failed. Skipped: $(wc -l <"$CURVET_SKIPS")"
  sort "$CURVET_SKIPS" | uniq -c | sort -rn >&2
  rm "$CURVET_SKIPS"
}

# sample COUNT "NAME..." prints that many of the names, and counts the others as skipped. The commit
# chooses which, or CURVET_SEED does. With CURVET_LONG_TESTS it prints them all.
sample() {
  local seed=${CURVET_SEED:-$(git rev-parse HEAD 2>/dev/null)} name count=$1
  for name in $2; do echo "$(sha256sum <<<"$seed $name") $name"; done | sort |
    while read -r _ _ name; do
      if [[ -n ${CURVET_LONG_TESTS:-} ]] || ((count-- > 0)); then
        echo "$name"
      else
        echo "not in this commit's sample; set CURVET_LONG_TESTS=1" >>"$CURVET_SKIPS"
      fi
    done
}

# run_ctest DIR [CTEST_FLAG...]
run_ctest() { ctest --test-dir "$1" --output-on-failure --no-tests=error -j 2 "${@:2}"; }

# run_ctest_part PARTS DIR [CTEST_FLAG...] runs one of that many parts of each program's tests.
run_ctest_part() {
  local part
  for part in $(sample 1 "$(seq 0 $(($1 - 1)))"); do
    GTEST_TOTAL_SHARDS=$1 GTEST_SHARD_INDEX=$part run_ctest "${@:2}"
  done
}

test_unit() {
  local target=unit_tests labels=()
  case $TIER in
    quick) target=quick_tests labels=(--label-regex quick) ;;
    rest) labels=(--label-exclude quick) ;;
  esac
  build_firmware
  configure_tests
  say "Building and running the unit tests"
  compile build "$target"
  run_ctest build "${labels[@]}"
}

# The core alone, on the 32-bit limbs that ARM and WebAssembly use, asserting every stated bound.
# It has small Curve9767 tables too, as a small device would.
test_limb32() {
  install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  say "Testing the core with 32-bit limbs"
  configure build/limb32 -DCURVET_SERVICE=OFF -DCURVET_TESTS=ON -DCURVET_LIMB32=ON \
    -DCURVET_CHECKED=ON -DCURVET_CURVE9767_TABLE_BLOCKS=2
  compile build/limb32 unit_tests
  run_ctest build/limb32 --exclude-regex '^device_test$'
  run_ctest_part 4 build/limb32 --tests-regex '^device_test$' # It has no limbs of its own.
}

# run_e2e DIR FILE... drives the curvetd and curvet of DIR from outside.
run_e2e() {
  local style=tap
  [[ ! -t 1 ]] || style=spec
  install_web_tools
  install_packages bsdutils curl faketime git openssh-client openssl
  [[ $TIER == quick ]] || install_packages opensc procps softhsm2 strace
  [[ $TIER == quick ]] || command -v grpcurl >/dev/null || install_from_conda grpcurl grpcurl
  CURVET_BIN=$PWD/$1 node --require ./tests/support/node18.cjs --test --test-concurrency=2 \
    --test-reporter={$style,./tests/support/skips.mjs} --test-reporter-destination={stdout,stderr} \
    "${@:2}"
}

# run_declared DIR RUN [COUNT] runs the files of tests/e2e, or a sample of COUNT of them, whose
# first line names RUN, a pattern:
#   quick        on SQLite, in the quick tier, where Node.js may be version 18
#   e2e          on SQLite, among the rest
#   postgres     again, with every server's database in one PostgreSQL cluster
#   sanitizers   again, under ASan and UBSan
#   own-cluster  in the postgres suite alone, for a test that starts PostgreSQL itself
run_declared() {
  local file line files=() valid='^// Runs: ((quick|e2e)(, postgres)?(, sanitizers)?|own-cluster)$'
  while read -r file; do
    line=$(head -n 1 "$file")
    [[ $line =~ $valid ]] ||
      fail "$file must start with '// Runs: quick|e2e[, postgres][, sanitizers]'" \
        "or '// Runs: own-cluster'"
    if [[ $line =~ \ ($2) ]]; then files+=("$file"); fi
  done < <(find tests/e2e -name '*.test.mjs' | sort)
  ((${#files[@]})) || fail "no file of tests/e2e names the run '$2'"
  if (($# > 2)); then mapfile -t files < <(sample "$3" "${files[*]}"); fi
  run_e2e "$1" "${files[@]}"
}

test_e2e() {
  local -A runs=([quick]=quick [rest]=e2e [all]="quick|e2e")
  run_steps build "browser service firmware"
  if [[ $TIER != quick ]]; then
    build_lab
    compile build curvetd-without-pins curvet-mqtt-fleet
    install_packages clang-19
    install_packages libcjson1 libdlt2 libwrap0 # mosquitto's
    unpack_package mosquitto mosquitto
  fi
  install_packages qemu-system-arm
  install_python_tools
  install_chromium
  say "Running the end-to-end tests"
  run_declared build/bin "${runs[$TIER]}"
}

# The tests that reach the store, again on PostgreSQL; then those of replicas.
test_postgres() {
  build_browser
  configure_tests
  compile build all server_test
  install_python_tools
  install_postgres
  install_packages libc-ares2 libevent-2.1-7 # PgBouncer's
  unpack_package pgbouncer pgbouncer
  say "Running the server's tests on PostgreSQL"
  local cluster
  cluster=$(tests/support/postgres.sh create)
  (
    # Deleting its many files can take minutes, which nothing need wait for.
    trap 'tests/support/postgres.sh remove "$cluster" >/dev/null 2>&1 &' EXIT
    export CURVET_TEST_POSTGRES=$cluster
    # Those faults are put under SQLite, whatever the database.
    GTEST_FILTER='-*/IoFaultsTest.*' run_ctest build --tests-regex '^server_test$'
    run_declared build/bin postgres 12
  )
  run_declared build/bin own-cluster
}

test_tools() {
  build_service
  install_packages libengine-pkcs11-openssl opensc
  command -v jarsigner >/dev/null || install_packages default-jdk-headless
  install_from_conda vault vault
  install_from_conda "cosign sops" cosign go-sops
  install_python_tools
  say "Running the docs' recipes with stock programs"
  run_e2e build/bin tests/tools/*.test.mjs
}

test_applications() {
  run_steps build "browser service"
  install_packages apache2-bin firefox-esr libapache2-mod-auth-openidc
  unpack_package nginx nginx
  install_from_conda "caddy gitea oauth2-proxy traefik" caddy gitea oauth2-proxy traefik
  install_python_tools
  install_chromium
  say "Logging in to stock applications"
  run_e2e build/bin tests/applications/*.test.mjs
}

test_sanitizers() {
  build_browser # The tests of accounts use the npm package as their client.
  build_sanitized
  say "Testing the core and the server under ASan and UBSan"
  run_ctest_part 6 build/sanitized
  install_python_tools
  run_declared build/sanitized/bin sanitizers 8
}

# sources PATTERN... lists the project's files, NUL-separated, uncommitted ones too.
sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

lint_format() {
  install_packages git clang-format-19
  say "clang-format"
  sources '*.c' '*.cc' '*.h' '*.inc' | xargs -0 clang-format-19 --dry-run --Werror
}

lint_layers() {
  install_packages python3
  say "The layers of the server and the core"
  python3 scripts/layers.py
}

lint_tidy() {
  install_packages python3 clang-19 clang-tidy-22 valgrind
  build_firmware
  build_wasm
  configure_tests
  compile build all unit_tests
  build_fuzzer
  say "clang-tidy"
  GLIBC_TUNABLES=$HUGE_PAGES python3 scripts/tidy.py build build/m0 build/m4 build/wasm/simd build/sanitized
}

lint_proto() {
  install_web_tools
  say "buf"
  buf lint
  buf format --diff --exit-code
}

lint_web() {
  install_web_tools
  say "ESLint"
  eslint --max-warnings 0 .
  install_npm_packages clients/browser
  say "TypeScript"
  npm --prefix clients/browser run --silent check
}

lint_python() {
  generate_python_stubs
  say "ruff, mypy"
  build/venv/bin/ruff check -q .
  build/venv/bin/ruff format -q --check .
  build/venv/bin/mypy --no-error-summary
}

lint_shell() {
  install_packages git shellcheck
  say "shellcheck"
  sources run .ci/run '*.sh' 'deploy/debian/p*' | xargs -0 shellcheck -x
}

lint_generated() {
  install_packages python3 clang-format-19
  say "Checking that generated constants are current"
  python3 scripts/generate.py --check
  python3 scripts/swiftec_model.py --check
}
