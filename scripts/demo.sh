# shellcheck shell=bash
# ./run demo: a throwaway server on free loopback ports, and each kind of client in turn.

DEMO_DIR=
DEMO_PIDS=()

stop_demo() {
  if ((${#DEMO_PIDS[@]})); then
    kill "${DEMO_PIDS[@]}" 2>/dev/null || true
    wait "${DEMO_PIDS[@]}" 2>/dev/null || true
  fi
  rm -rf "$DEMO_DIR"
}

# Sets DEMO_PAGE and DEMO_GRPC. Each server needs the other's address, so they meet through pipes.
start_demo_servers() {
  local ready to_page
  mkfifo "$DEMO_DIR"/{page.in,page.out,server.out}
  node clients/browser/demo/server.mjs "$DEMO_DIR/data" <"$DEMO_DIR/page.in" >"$DEMO_DIR/page.out" &
  DEMO_PIDS+=($!)
  exec {to_page}>"$DEMO_DIR/page.in"
  read -r DEMO_PAGE <"$DEMO_DIR/page.out" || fail "the page's backend did not start"

  build/bin/curvetd --data-dir "$DEMO_DIR/data" --signup open --pin-codes recover --cors-origins "$DEMO_PAGE" \
    --grpc-listen 127.0.0.1:0 --http-listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 \
    >"$DEMO_DIR/server.out" 2>"$DEMO_DIR/server.log" &
  DEMO_PIDS+=($!)
  read -r ready <"$DEMO_DIR/server.out" || fail "curvetd did not start: $(<"$DEMO_DIR/server.log")"
  echo "$ready"
  echo "$ready" >&"$to_page"
  DEMO_GRPC=$(node -p 'JSON.parse(process.argv[1]).grpc' "$ready")
}

# demo_cli ARGUMENT... shows a command of the CLI, then runs it in the demo's directory.
demo_cli() {
  local program=$PWD/build/bin/curvet
  echo "\$ curvet $*"
  (cd "$DEMO_DIR" && "$program" --data-dir data "$@")
}

demo_signing() {
  local status=0
  echo "Pay Ada 10 coins." >"$DEMO_DIR/order.txt"
  demo_cli key create demo --algorithm curve9767-schnorr
  demo_cli sign --key demo --out order.sig order.txt
  demo_cli verify --key demo --signature-file order.sig order.txt
  echo "Pay Ada 99 coins." >"$DEMO_DIR/altered.txt"
  demo_cli verify --key demo --signature-file order.sig altered.txt || status=$?
  ((status == 1)) || fail "an altered file must not verify"
}

demo() {
  [[ $# == 0 || $* == --check ]] || fail "'./run demo' takes only --check"
  install_packages qemu-system-arm
  if (($#)); then install_chromium; fi
  unset "${!CURVET_@}" # The user's own settings must not point the demo at a real server.
  DEMO_DIR=$(mktemp -d -t curvet-demo.XXXXXX)
  trap stop_demo EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM

  say "Starting curvetd in $DEMO_DIR"
  start_demo_servers
  say "Signing and verifying a file"
  demo_signing
  say "Logging in from an emulated Cortex-M0"
  node clients/device/tools/demo.mjs --data-dir "$DEMO_DIR/data" --grpc "$DEMO_GRPC"

  if (($#)); then
    say "Logging in from Chromium at $DEMO_PAGE"
    node clients/browser/demo/check.mjs "$DEMO_PAGE"
    say "Everything worked"
  else
    say "Sign up and log in at the address below. Ctrl-C stops the demo and deletes its data."
    echo "$DEMO_PAGE"
    wait -n "${DEMO_PIDS[@]}" || true
    fail "a server stopped: $(tail -n 5 "$DEMO_DIR/server.log")"
  fi
}
