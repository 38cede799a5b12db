#!/usr/bin/env bash
# Checks that configuring refuses a set-up that could not work, and says why.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

# refuses PATTERN OPTION...
refuses() {
    rm -rf "$work/build"
    ! cmake -S "$root" -B "$work/build" "${@:2}" >"$work/log" 2>&1 || fail "CMake accepted ${*:2}"
    tr -s ' \n' ' ' <"$work/log" | grep -q "$1" || fail "CMake did not say '$1':" "$(cat "$work/log")"
}

refuses 'unknown base type.*_v99' -DCMAKE_CXX_FLAGS=-DPYBIND11_INTERNALS_VERSION=99
refuses 'missing.*pybind11.*GNU Radio.*Eigen.*Highway' -DCMAKE_DISABLE_FIND_PACKAGE_{pybind11,Gnuradio,Eigen3,hwy}=ON
