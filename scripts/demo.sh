# shellcheck shell=bash
demo() { fail "the demo is not built yet"; }
