#!/usr/bin/env bash
# Installs from a clone into a prefix, deletes the clone, uses the install, and uninstalls it.
# With --quick it installs this checkout's build/ instead, which takes no compiling.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

prefix="$work/a prefix"
checkout=$root
if [[ ${1:-} != --quick ]]; then
    checkout=$work/clone
    clone_into "$checkout"
fi
"$checkout/gr-sparsefusion" install --prefix "$prefix" 2>&1 | tee "$work/log"
require_silence bash -c '"$0" --version >/dev/null' "$checkout/gr-sparsefusion" # nothing is built again
rm -rf "$work/clone"

(
    unset PYTHONPATH GRC_BLOCKS_PATH CMAKE_PREFIX_PATH
    "$prefix/bin/gr-sparsefusion" --version # the command needs no variable
    eval "$(grep '^export ' "$work/log")"
    "$root/scripts/routes/use_install.sh" --cpp
)

cmake -P "$prefix/share/gr-sparsefusion/uninstall.cmake"
require_uninstalled "$prefix"
