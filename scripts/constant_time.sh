# shellcheck shell=bash
# The constant-time checks that docs/internals/constant-time.md describes.

# As the server, the firmware and the browser's modules are built. These are always checked.
SHIPPED_BUILDS="gcc-O2 gcc-O2-armv6m gcc-Os-armv6m emcc-O2-wasm32"
OTHER_HOST_BUILDS="gcc-Os clang-O2 clang-Os gcc-Os-limb32 clang-O2-limb32"
OTHER_CROSS_BUILDS="clang-Os-armv6m gcc-Os-armv8m.base gcc-O2-armv7m gcc-Os-armv7em
  gcc-O2-armv8m.nodsp clang-Os-armv8m.main clang-Os-armv8.1m gcc-Os-armv7r
  gcc-Os-armv7a clang-Os-aarch64 emcc-O3-wasm32"

# A processor of each ARM profile.
declare -A ARM_FLAGS=(
  [armv6m]="-mcpu=cortex-m0plus"
  [armv8m.base]="-mcpu=cortex-m23"
  [armv7m]="-mcpu=cortex-m3"
  [armv7em]="-mcpu=cortex-m4 -mfloat-abi=hard"
  [armv8m.main]="-mcpu=cortex-m33"
  [armv8m.nodsp]="-mcpu=cortex-m33+nodsp"
  [armv8.1m]="-mcpu=cortex-m55"
  [armv7r]="-mcpu=cortex-r5 -mthumb"
  [armv7a]="-mcpu=cortex-a7 -marm"
  [aarch64]="-mcpu=cortex-a53"
)

# All that the core may take from outside: copies, fills, and what the ABI itself needs.
ALLOWED_IMPORTS='mem(cpy|move|set)|__aeabi_mem(cpy|move|set|clr)[48]?|__gnu_thumb1_case_[a-z]+'
ALLOWED_IMPORTS+='|__stack_chk_fail|_GLOBAL_OFFSET_TABLE_|__stack_pointer|__indirect_function_table'

# forbidden_imports ARCHIVE prints the other symbols that it uses and does not define.
forbidden_imports() {
  llvm-nm-14 --quiet --extern-only --format=posix "$1" | awk -v allowed="^($ALLOWED_IMPORTS)\$" '
    $2 == "U" { used[$1] } NF > 1 && $2 != "U" { defined[$1] }
    END { for (name in used) if (!(name in defined) && name !~ allowed) print name }'
}

check_imports() {
  local found
  found=$(forbidden_imports "$1/tests/constant_time/libplanted_helper.a")
  [[ -n $found ]] || fail "$1: the planted compiler helper went unnoticed"
  found=$(forbidden_imports "$1/core/libcurvet.a")
  [[ -z $found ]] || fail "$1: the core calls ${found//$'\n'/, }"
}

# functions_with ARCHIVE PROFILE PATTERN prints the functions that hold such an instruction.
functions_with() {
  llvm-objdump-14 --disassemble --no-show-raw-insn "-${ARM_FLAGS[$2]%%[ +]*}" "$1" |
    awk -v pattern="^($3)" '
      $2 ~ /^<[^$].*:$/ { name = $2; gsub(/[<>:]/, "", name) }
      $2 ~ pattern { print name }' | sort -u
}

# forbid_instructions DIR PROFILE PATTERN
forbid_instructions() {
  local found
  found=$(functions_with "$1/tests/constant_time/libplanted_helper.a" "$2" "$3")
  [[ -n $found ]] || fail "$1: the planted $3 went unnoticed"
  found=$(functions_with "$1/core/libcurvet.a" "$2" "$3|<unknown>")
  [[ -z $found ]] || fail "$1: $3, or an instruction that is not known, is in ${found//$'\n'/, }"
}

# check_on_emulator DIR PROFILE
check_on_emulator() {
  local host=build/constant-time/gcc-O2 flags
  read -ra flags <<<"${ARM_FLAGS[$2]}"
  [[ -f $host/build.ninja ]] || configure_constant_time gcc-O2
  compile $host --quiet arm_trace
  compile "$1" --quiet arm_operations
  arm-none-eabi-gcc "${flags[@]}" -nostartfiles --specs=nano.specs -T tests/m0/firmware/memory.ld \
    -Wl,--entry=OPERATIONS,-z,noexecstack -o "$1/operations.elf" \
    "$1/tests/constant_time/libarm_operations.a" "$1/core/libcurvet.a"
  arm-none-eabi-objcopy -O binary "$1/operations.elf" "$1/operations.bin"
  $host/bin/arm_trace "$1/operations.bin" || fail "$1: an operation failed on the emulator"
}

# check_arm DIR PROFILE
check_arm() {
  [[ $2 == armv6m ]] || forbid_instructions "$1" "$2" '[us]div'
  [[ $2 != armv7m ]] || forbid_instructions "$1" "$2" '[us]m(ull|lal)'
  # Unicorn lacks the loop instructions of ARMv8.1-M, and arm_trace is for 32-bit code.
  [[ $2 == armv8.1m || $2 == aarch64 ]] || check_on_emulator "$1" "$2"
}

# check_with_valgrind DIR LIMBS
check_with_valgrind() {
  local report wanted=("planted_branch depends" "planted_address depends") line
  [[ $2 == limb32 ]] || wanted+=("planted_back_end did not enter")
  report=$(valgrind -q "$1/bin/planted_leaks" 2>&1) && fail "$1: the planted leaks passed"
  for line in "${wanted[@]}"; do
    [[ $report == *"FAILED: $line"* ]] || fail "$1: no '$line' among the planted leaks: $report"
  done
  valgrind -q --error-exitcode=1 "$1/bin/constant_time" "${CURVET_CASES:-}" ||
    fail "$1: a constant-time case failed"
}

# configure_constant_time COMPILER-LEVEL[-TARGET]
configure_constant_time() {
  local compiler level target flags blocks cpu options=()
  IFS=- read -r compiler level target <<<"$1"
  flags=-$level
  case $target-$compiler in
    arm* | aarch64-clang)
      cpu=${ARM_FLAGS[$target]}
      if [[ $compiler == gcc ]]; then
        options=(-DCMAKE_C_COMPILER=arm-none-eabi-gcc)
      else
        options=(-DCMAKE_C_COMPILER=clang-19)
        [[ $target == aarch64 ]] && cpu+=" --target=aarch64-none-elf" ||
          cpu+=" --target=arm-none-eabi -fshort-enums"
      fi
      options+=(--toolchain "$PWD/cmake/arm.cmake" "-DCMAKE_C_FLAGS=$cpu" "-DCMAKE_ASM_FLAGS=$cpu")
      ;;
    wasm32-emcc)
      options=(--toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake)
      options+=(-DCURVET_WASM_SIMD=ON)
      flags+=" -msimd128 -mbulk-memory"
      ;;
    *)
      options=("-DCMAKE_C_COMPILER=${compiler/clang/clang-19}")
      if [[ $target == limb32 ]]; then # with the two table sizes that no other suite builds
        [[ $compiler == gcc ]] && blocks=1 || blocks=3
        options+=(-DCURVET_LIMB32=ON "-DCURVET_CURVE9767_TABLE_BLOCKS=$blocks")
      fi
      flags+=" -gdwarf-4 -g1 -DCURVET_VALGRIND" # Valgrind 3.19 cannot read clang's DWARF 5
      ;;
  esac
  configure "build/constant-time/$1" "${options[@]}" -DCURVET_SERVICE=OFF \
    -DCURVET_CONSTANT_TIME=ON -DCMAKE_BUILD_TYPE=Checked "-DCMAKE_C_FLAGS_CHECKED=$flags"
}

# check_constant_time COMPILER-LEVEL[-TARGET]
check_constant_time() {
  local dir=build/constant-time/$1 level target
  IFS=- read -r _ level target <<<"$1"
  say "Constant time: $1"
  if [[ $1 == emcc-O2-wasm32 ]]; then # the very library that the browser's modules link
    dir=build/wasm/simd
    build_wasm
  else
    configure_constant_time "$1"
  fi
  compile "$dir" --quiet curvet_core planted_helper
  check_imports "$dir"
  if [[ $target == a* ]]; then
    check_arm "$dir" "$target"
  elif [[ $target != wasm32 ]]; then
    compile "$dir" --quiet constant_time planted_leaks
    check_with_valgrind "$dir" "$target"
  fi
  if [[ $level == O2 && -z $target ]]; then
    compile "$dir" --quiet constant_time_research
    valgrind -q --error-exitcode=1 "$dir/bin/constant_time_research" ||
      fail "$1: a constant-time case of the research library failed"
  fi
}

test_constant_time() {
  local name builds
  builds="$SHIPPED_BUILDS $(sample 1 "$OTHER_HOST_BUILDS") $(sample 2 "$OTHER_CROSS_BUILDS")"
  install_packages "${BUILD_PACKAGES[@]}" clang-19 gcc-arm-none-eabi \
    libnewlib-arm-none-eabi libunicorn-dev llvm-14 valgrind
  install_emscripten
  for name in ${CURVET_BUILDS:-$builds}; do check_constant_time "$name"; done
}
