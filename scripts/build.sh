# shellcheck shell=bash
# One build tree for each target: build/ (this machine), build/m0, build/m4 and build/wasm.

BUILD_PACKAGES=(build-essential cmake ninja-build ccache pkg-config)
SERVICE_PACKAGES=(
  libabsl-dev libboost-dev libbotan-2-dev libcli11-dev libcurl4-openssl-dev libgrpc++-dev
  libgrpc-dev libmosquitto-dev libp11-kit-dev libpq-dev libprotobuf-dev libsecp256k1-dev
  libsodium-dev libsqlite3-dev libssl-dev libtomlplusplus-dev libutf8proc-dev nlohmann-json3-dev
  prometheus-cpp-dev protobuf-compiler protobuf-compiler-grpc zlib1g-dev
)
TEST_PACKAGES=(
  libargon2-dev libgmock-dev libgmp-dev libgtest-dev libsodium-dev libssl-dev libunicorn-dev
  nlohmann-json3-dev pari-gp
)

# With this, compilers take about a tenth less time.
HUGE_PAGES=glibc.malloc.hugetlb=1

# is_configured DIR [CMAKE_FLAG...] is true if the tree has those values. Ninja sees to all else.
is_configured() {
  local flag
  [[ -f $1/build.ninja && -f $1/CMakeCache.txt ]] || return
  for flag in "${@:2}"; do
    [[ $flag != -D* ]] || grep -qxF "${flag#-D}" <(sed 's/:[A-Z]*=/=/' "$1/CMakeCache.txt") || return
  done
}

# configure DIR [CMAKE_FLAG...] shows CMake's output only if it fails.
# A tree keeps the last CURVET_WERROR that it was given, since a change compiles all of it again.
configure() {
  local dir=$1
  shift
  [[ -z ${CURVET_WERROR:-} ]] || set -- "$@" "-DCURVET_WERROR=$CURVET_WERROR"
  if is_configured "$dir" "$@"; then return; fi
  mkdir -p "$dir"
  flock -o "$dir/lock" cmake -S . -B "$dir" -G Ninja "$@" >"$dir/configure.log" 2>&1 || {
    cat "$dir/configure.log" >&2
    fail "CMake could not configure $dir"
  }
}

# compile DIR [TARGET...] shows its progress on one line of a terminal, and keeps it out of a log.
# The lock makes a second ./run wait. CCACHE_DEPEND spares each new file a run of the preprocessor.
compile() {
  local dir=$1
  shift
  [[ -t 2 && ${TERM:-dumb} != dumb ]] || set -- --quiet "$@"
  flock -o "$dir/lock" env -C "$dir" CCACHE_DEPEND=1 GLIBC_TUNABLES=$HUGE_PAGES \
    ninja -j "${CURVET_JOBS:-$(getconf _NPROCESSORS_ONLN)}" "$@" >&2
}

# build_service [TARGET...]
# shellcheck disable=SC2120
build_service() {
  install_packages "${BUILD_PACKAGES[@]}" "${SERVICE_PACKAGES[@]}"
  say "Building the server and the CLI"
  configure build
  compile build "$@"
}

build_lab() {
  install_packages "${BUILD_PACKAGES[@]}" "${SERVICE_PACKAGES[@]}"
  say "Building the research library and curvet-lab"
  configure build
  compile build curvet-lab
}

# build_firmware [TARGET...] builds those targets for the M0+, or everything for both processors.
# shellcheck disable=SC2120
build_firmware() {
  install_packages "${BUILD_PACKAGES[@]}" gcc-arm-none-eabi libnewlib-arm-none-eabi
  say "Building for the Cortex-M0+"
  configure build/m0 --toolchain "$PWD/cmake/armv6m.cmake"
  compile build/m0 "$@"
  (($# == 0)) || return 0
  say "Building for the Cortex-M4"
  configure build/m4 --toolchain "$PWD/cmake/armv7em.cmake"
  compile build/m4
}

# Builds the modules twice: with SIMD, and for engines without it.
build_wasm() {
  local kind toolchain
  install_packages "${BUILD_PACKAGES[@]}"
  install_emscripten
  toolchain=$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake
  for kind in simd:ON plain:OFF; do
    configure "build/wasm/${kind%:*}" --toolchain "$toolchain" "-DCURVET_WASM_SIMD=${kind#*:}" \
      -DCURVET_CONSTANT_TIME=ON
    compile "build/wasm/${kind%:*}"
  done
}

build_browser() {
  say "Building the WebAssembly modules and the npm package"
  install_node 18
  build_wasm
  install_npm_packages clients/browser
  local built=clients/browser/dist/types/index.d.ts # the last file that the build writes
  [[ -f $built && -z $(find build/wasm/*/*.wasm clients/browser -name dist -prune -o \
    -name node_modules -prune -o -type f -newer $built -print -quit) ]] ||
    npm --prefix clients/browser run --silent build >&2
}

# Adds the tests and benchmarks to build/. They are compiled only when named as targets.
configure_tests() {
  install_packages "${BUILD_PACKAGES[@]}" "${SERVICE_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  if [[ $TIER != quick ]]; then
    install_rust
    install_go
  fi
  configure build -DCURVET_TESTS=ON
}

# One tree serves the fuzzer and the sanitizers' suite.
configure_sanitized() {
  install_packages "${BUILD_PACKAGES[@]}" "${SERVICE_PACKAGES[@]}" "${TEST_PACKAGES[@]}" \
    clang-19 libclang-rt-19-dev lld-19 llvm-19
  configure build/sanitized -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
    -DCURVET_TESTS=ON -DCURVET_FUZZ=ON -DCURVET_SANITIZE=ON -DCURVET_CHECKED=ON
}

build_sanitized() {
  configure_sanitized
  install_go
  say "Building with ASan and UBSan"
  compile build/sanitized unit_tests curvetd curvet-pin-issuer curvet_cli curvet-simulated-device
}

build_bench_wasm() {
  install_web_tools
  build_browser
}

# Without Vault, the runner says that it skips its rows.
build_bench_service() {
  install_web_tools
  install_postgres
  build_service
  if ! command -v vault >/dev/null && command -v micromamba >/dev/null; then
    (install_from_conda vault vault) || say "Vault could not be installed"
  fi
}

build_bench_web() {
  install_web_tools
  install_chromium
  build_browser
  build_service
}

build_bench_service_scale() {
  configure_tests
  install_postgres
  compile build curvetd curvet_scale_bench
}

build_bench_service_grpc() {
  configure_tests
  compile build curvetd curvet_grpc_bench
}

build_bench_service_batch() { build_bench_service_grpc; }

build_bench_m0() {
  build_firmware
  configure_tests
  compile build curvet_m0_bench
}

build_bench_m4() { build_bench_m0; }

build_bench_x86() {
  configure_tests
  compile build curvet_bench
}

build_bench_research() {
  configure_tests
  compile build curvet_research_bench
}
