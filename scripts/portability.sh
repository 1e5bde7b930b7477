# shellcheck shell=bash
# Other processors, systems and libraries than this machine's. Only `aarch64` is quick enough for CI.

# configure_for_aarch64 DIR "PACKAGE..." [CMAKE_FLAG...] unpacks Debian's libraries for AArch64 in
# DIR/root, which changes nothing on this system.
configure_for_aarch64() {
  local root=$PWD/$1/root suite
  install_packages "${BUILD_PACKAGES[@]}" debian-archive-keyring g++-aarch64-linux-gnu mmdebstrap \
    qemu-user
  if [[ ! -f $1/unpacked || $(<"$1/unpacked") != "$2" ]]; then
    say "Unpacking libraries for AArch64 in $1/root"
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    rm -rf "$1"
    mkdir -p "$1"
    mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --skip=check/qemu \
      "--include=libstdc++6 $2" "$suite" "$root"
    echo "$2" >"$1/unpacked"
  fi
  configure "$1" --toolchain "$PWD/cmake/aarch64.cmake" "-DCMAKE_SYSROOT=$root" "${@:3}"
}

test_aarch64() {
  say "Testing the core on AArch64, under qemu-user"
  configure_for_aarch64 build/aarch64/core "${TEST_PACKAGES[*]/pari-gp/}" -DCURVET_TESTS=ON
  compile build/aarch64/core unit_tests
  run_ctest_part 8 build/aarch64/core
}

portability_aarch64_server() {
  local dir=build/aarch64/server name
  install_packages protobuf-compiler
  configure_for_aarch64 $dir "${SERVICE_PACKAGES[*]}" -DCURVET_SERVICE=ON \
    "-DProtobuf_PROTOC_EXECUTABLE=$(command -v protoc)"
  compile $dir curvetd curvet_cli
  mkdir -p $dir/emulated
  for name in curvetd curvet; do
    printf '#!/bin/sh\nexec qemu-aarch64 -L %q %q "$@"\n' "$PWD/$dir/root" "$PWD/$dir/bin/$name" |
      install /dev/stdin $dir/emulated/$name
  done
  run_e2e $dir/emulated tests/e2e/{keys/bls,access/tokens}.test.mjs
}

# make_system SUITE makes a minimal Debian whose one user has sudo, and this checkout at /curvet.
make_system() {
  local root=build/systems/$1
  install_packages git mmdebstrap
  say "Making a fresh Debian $1 in $root"
  as_root rm -rf --one-file-system "$root"
  mkdir -p build/systems
  as_root mmdebstrap --quiet --variant=minbase --include=ca-certificates,sudo "$1" "$root"
  as_root cp -RT /usr/local/share/ca-certificates "$root/usr/local/share/ca-certificates"
  sources | as_root tar --create --null --files-from=- --transform='s,^,curvet/,S' |
    as_root tar --extract -C "$root"
  as_root chroot "$root" sh -ec "update-ca-certificates; useradd --create-home newcomer
    echo 127.0.0.1 localhost >/etc/hosts
    chown -R newcomer: /curvet; echo 'newcomer ALL=NOPASSWD: ALL' >/etc/sudoers.d/newcomer" >&2
}

# in_system SUITE COMMAND... runs it as that user, and adds its time to the summary. Its mounts and
# its processes end with it.
in_system() {
  local start=$SECONDS authorities=/etc/ssl/certs/ca-certificates.crt
  # shellcheck disable=SC2016
  as_root unshare --mount --pid --uts --fork sh -ec 'hostname localhost
    mount --bind "$0" "$0"; mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"
    chroot --userspec=newcomer:newcomer "$0" "$@"' "build/systems/$1" \
    env -i -C /curvet HOME=/home/newcomer PATH=/usr/bin:/bin LANG=C.UTF-8 \
    NODE_EXTRA_CA_CERTS=$authorities PIP_CERT=$authorities "${@:2}"
  echo "$1: ${*:2}: $((SECONDS - start)) s" | tee -a build/systems/times.txt >&2
}

run_as_newcomer() {
  make_system "$1"
  in_system "$1" ./run demo --check
  in_system "$1" ./run test
}

portability_debian_12() { run_as_newcomer bookworm; }
portability_debian_13() { run_as_newcomer trixie; }

# On Debian 13, for its OpenSSL 3.5 and Botan 3.
portability_current_grpc() {
  local root=$PWD/build/systems/trixie
  [[ -f $root/curvet/build/CMakeCache.txt ]] || make_system trixie
  command -v micromamba >/dev/null || fail "this needs micromamba, to fetch a current gRPC"
  as_root "$(command -v micromamba)" create -y -q -p "$root/opt/grpc" --relocate-prefix /opt/grpc \
    -c conda-forge libgrpc >&2
  as_root rm -f "$root/curvet/build/CMakeCache.txt"
  in_system trixie CMAKE_PREFIX_PATH=/opt/grpc CXXFLAGS=-DNDEBUG \
    LDFLAGS="-L/opt/grpc/lib -Wl,-rpath,/opt/grpc/lib" ./run test
}

# test_portability [PART...]
test_portability() {
  mkdir -p build/systems
  : >build/systems/times.txt
  run_steps portability "debian-12 debian-13 current-grpc aarch64-server" "$@"
  cat build/systems/times.txt >&2
}
