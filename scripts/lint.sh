#!/usr/bin/env bash
# Checks format, lint and types. With an argument, clang-tidy takes only the layers that match it.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=build/venv/bin

git ls-files -z '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
$tools/ruff format --check --quiet
$tools/ruff check --quiet
$tools/mypy

# clang-tidy spends its time in Eigen's and GNU Radio's headers, so it reads them as seldom as it can.
few_units=$(($# == 0))
cmake -B build/tidy --log-level=WARNING -Wno-dev -DCMAKE_UNITY_BUILD=ON -DFEW_UNITS=$few_units >/dev/null
sed -i 's/ -fcx-fortran-rules//' build/tidy/compile_commands.json # GCC's alone
run-clang-tidy -p build/tidy -quiet -j "$(nproc)" "$@" 2>&1 | { grep -Ev '^clang-tidy|warnings? generated' || true; }
