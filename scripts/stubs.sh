#!/usr/bin/env bash
# Rewrites the type stubs in python/sparsefusion/_native/ from the bindings. Run it after changing one.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

prepare _native lint
require_linters
cd "$root"
stubs=python/sparsefusion/_native
rm -rf $stubs build/stubs

PYTHONPATH=$build/python build/venv/bin/pybind11-stubgen gnuradio.sparsefusion._native --output-dir build/stubs \
    --numpy-array-use-type-var --print-invalid-expressions-as-is --ignore-invalid-expressions 'gr::.*' --exit-code
cp -r build/stubs/gnuradio/sparsefusion/_native $stubs

# pybind11 spells a class in C++ until it is bound, and names one of the types that an argument may have.
# The generator leaves arrays of complex128 without the shape that NumPy's types ask for.
sed -i -E -e '1i # Written by scripts/stubs.sh from the bindings.\n# ruff: noqa: E501, RUF100' \
    -e 's/^from __future__.*/from collections.abc import Sequence/' \
    -e ':class; s/gr::sparsefusion::(\w*)_([a-z])/gr::sparsefusion::\1\u\2/; t class' \
    -e 's/gr::sparsefusion::(\w+)/\u\1/g' \
    -e 's/ndarray\[(numpy\.complex128)\]/ndarray[typing.Any, numpy.dtype[\1]]/g' \
    -e 's/os\.PathLike/str | os.PathLike[str]/g' \
    -e '/^\s*def /s/(:|\|) list\[/\1 Sequence[/g' \
    -e 's/^from \. import (\w+)/& as \1/; /^__all__/d; s/^(__version__: str).*/\1/' \
    $stubs/*.pyi
build/venv/bin/ruff check --quiet --fix-only $stubs
build/venv/bin/ruff format --quiet $stubs
