# shellcheck shell=bash
# Installs what a command lacks. Everything but Debian's packages goes under build/.

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# install_packages NAME... takes the names that Debian 12 and 13 share, and tries them wherever there
# is apt.
install_packages() {
  local name states missing=()
  states=$(dpkg-query -W -f ' ${Package}=${db:Status-Status}' "$@" 2>/dev/null) || true
  for name in "$@"; do [[ $states == *" $name=installed"* ]] || missing+=("$name"); done
  ((${#missing[@]})) || return 0
  if [[ -n ${CURVET_SKIP_INSTALL:-} ]]; then return 0; fi
  command -v apt-get >/dev/null || fail "packages are installed only with apt. Install your" \
    "system's equivalents of these, then run again with CURVET_SKIP_INSTALL=1: ${missing[*]}"
  ((EUID == 0)) || command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  # The lock makes a second ./run wait, where apt would fail.
  if [[ -z $(find build/apt-updated -mmin -60 2>/dev/null) ]]; then
    as_root flock run apt-get update -qq >&2
    mkdir -p build && touch build/apt-updated
  fi
  as_root flock run env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian's package would also make and start a system cluster, unless told not to.
install_postgres() {
  if [[ -n ${POSTGRES_BIN:-}${CURVET_SKIP_INSTALL:-} ]]; then return 0; fi
  if compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then return 0; fi
  install_packages postgresql-common
  local setting=/etc/postgresql-common/createcluster.d/curvet.conf
  as_root install -D -m 644 /dev/stdin "$setting" <<<'create_main_cluster = false'
  (
    trap 'as_root rm "$setting"' EXIT
    install_packages postgresql
  )
}

# unpack_package NAME COMMAND puts a Debian package's programs on PATH, unless that one is there.
# Installing the package would start a server.
unpack_package() {
  local dir=$PWD/build/tools/$1
  export PATH=$dir/usr/bin:$dir/usr/sbin:$PATH
  if command -v "$2" >/dev/null; then return; fi
  command -v apt-get >/dev/null || fail "this needs the programs of $1 on PATH"
  say "Unpacking $1 in build/tools"
  mkdir -p "$dir"
  (cd "$dir" && apt-get download -qq "$1" && dpkg-deb -x "$1"_*.deb .) ||
    fail "could not fetch $1; try again after apt-get update"
}

# install_from_conda "COMMAND..." PACKAGE... puts programs that Debian 12 lacks on PATH. The rest of
# their prefix stays off it, or CMake would prefer the Abseil and OpenSSL that come with Node.js.
install_from_conda() {
  local first=${1%% *} name
  local prefix=$PWD/build/tools/$first
  if [[ ! -x $prefix/bin/$first ]]; then
    command -v micromamba >/dev/null ||
      fail "this needs ${*:2}. Put it on PATH, or install micromamba so that ./run can fetch it."
    say "Installing ${*:2} in build/tools"
    micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >&2
  fi
  mkdir -p "$prefix/commands"
  for name in $1; do ln -sf "../bin/$name" "$prefix/commands/$name"; done
  export PATH=$prefix/commands:$PATH
}

# install_node MAJOR makes sure of Node.js at that version or later, with npm.
install_node() {
  if ! command -v node >/dev/null || ! command -v npm >/dev/null; then
    install_packages nodejs npm
  fi
  (($(node -p 'parseInt(process.versions.node)') >= $1)) ||
    install_from_conda "node npm npx" "nodejs=$1"
}

# install_rust makes sure of a Rust that builds the peers of the tests and benchmarks.
install_rust() {
  local minor
  minor=$(rustc --version 2>/dev/null | cut -d. -f2) || true
  ((${minor:-0} >= 85)) || install_from_conda "cargo rustc" "rust>=1.85"
}

# install_npm_packages DIR follows DIR's lock file.
install_npm_packages() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return
  say "Installing the npm packages of $1/package.json"
  (cd "$1" && npm ci --no-audit --no-fund --loglevel=error >&2)
}

# The linters, the test runner and the independent clients of the root package.json.
install_web_tools() {
  if [[ $TIER == quick ]]; then install_node 18; else install_node 20; fi
  install_npm_packages .
  export PATH=$PWD/node_modules/.bin:$PATH
}

# emcc starts Python for each file, and through a version manager that takes longer than compiling.
install_emscripten() {
  install_packages emscripten
  if [[ -x /usr/bin/python3 && $(command -v emcc) == /usr/bin/emcc ]]; then
    export EMSDK_PYTHON=/usr/bin/python3
  fi
}

# CHROMIUM names another browser for the tests to drive.
install_chromium() { [[ -n ${CHROMIUM:-} ]] || install_packages chromium; }

install_python_tools() {
  install_packages python3 python3-venv
  if [[ ! build/venv/installed -nt scripts/requirements.txt ]]; then
    say "Installing scripts/requirements.txt in build/venv"
    python3 -m venv build/venv
    build/venv/bin/pip install -q --disable-pip-version-check -r scripts/requirements.txt
    touch build/venv/installed
  fi
}
