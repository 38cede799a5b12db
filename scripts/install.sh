#!/usr/bin/env bash
# The launcher's `install` and `uninstall`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

action=$1
usage="usage: ./gr-sparsefusion $action [--prefix DIR]"
case $#:${2:-} in
1:) prefix= ;;
2:--prefix=?*) prefix=${2#*=} ;;
3:--prefix) prefix=${3:?$usage} ;;
2:-h | 2:--help) echo "$usage"; exit ;;
*) fail "$usage" ;;
esac

[[ $action == uninstall ]] || prepare _native
[[ -n $prefix || ! -f $build/CMakeCache.txt ]] || prefix=$(cached CMAKE_INSTALL_PREFIX)
prefix=${prefix:-/usr/local}
prefix=$(realpath -ms -- "${prefix/#\~\//$HOME/}") # the shell leaves the ~ of --prefix=~/DIR alone

# Runs a command as whoever can write to the prefix.
in_prefix() {
    local folder=$prefix
    until [[ -e $folder ]]; do folder=$(dirname "$folder"); done
    [[ -d $folder ]] || fail "$folder is not a folder"
    if [[ -w $folder ]]; then "$@"; else as_root "$@"; fi
}

if [[ $action == install ]]; then
    rm -f "$build/install_manifest.txt" # an earlier install may have left it to root
    in_prefix "$(command -v cmake)" --install "$build" --prefix "$prefix"
else
    uninstaller=$prefix/share/gr-sparsefusion/uninstall.cmake
    [[ -f $uninstaller ]] || fail "nothing to uninstall in $prefix"
    in_prefix "$(command -v cmake)" -P "$uninstaller"
fi
# So that users' C++ programs find the library there.
if [[ $prefix == /usr || $prefix == /usr/local ]] && [[ -z ${DESTDIR:-} ]]; then
    in_prefix /sbin/ldconfig || true
fi
