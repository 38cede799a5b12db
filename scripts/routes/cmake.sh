#!/usr/bin/env bash
# Builds, tests, installs and uninstalls with CMake alone. Arguments go to its first call.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

require build run test
clone_into "$work/clone"
cd "$work/clone"
cmake -B build -DCMAKE_INSTALL_PREFIX="$work/prefix" "$@"
cmake --build build --parallel "$(job_count)"
./gr-sparsefusion python -c 'from gnuradio import sparsefusion' # which fetches the tests' packages
ctest --test-dir build --output-on-failure

cmake --install build
"$work/prefix/bin/gr-sparsefusion" --version
cmake --build build --target uninstall
require_uninstalled "$work/prefix"
