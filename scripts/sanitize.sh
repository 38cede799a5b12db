#!/usr/bin/env bash
# Runs the C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer, with assertions on.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh

install_system_packages clang libclang-rt-dev # which instruments Eigen in half of GCC's time
CXX=clang++ cmake -B build/sanitized --log-level=WARNING -Wno-dev -DENABLE_SANITIZERS=ON -DENABLE_PYTHON=OFF \
    -DCMAKE_UNITY_BUILD=ON >/dev/null
cmake --build build/sanitized --target test_programs --parallel "$(nproc)" >/dev/null
ctest --test-dir build/sanitized --output-on-failure --no-tests=error --parallel "$(nproc)"
