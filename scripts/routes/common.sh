# shellcheck shell=bash
# What the routes share: the launcher's functions, and a folder `work` that is deleted on success.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

work=$(mktemp -d)
finish() {
    (($? == 0)) || fail "failed: $(basename "$0"). Its files are in $work"
    rm -rf --one-file-system "$work"
    say "passed: $(basename "$0")"
}
trap finish EXIT

# What is committed, as a user would get it.
clone_into() { git clone --quiet "file://$root" "$1"; }

require_silence() {
    local said
    said=$("$@" 2>&1) && [[ -z $said ]] || fail "$* said: $said"
}

require_uninstalled() {
    local left
    left=$(find "$1" ! -type d -o -name '*sparsefusion*')
    [[ -z $left ]] || fail "uninstalling left: $left"
}
