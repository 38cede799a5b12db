#!/usr/bin/env bash
# Builds the wheel with GNU Radio hidden, and uses it in a clean environment, on the latest NumPy.
# With --quick it links this checkout's compiled core, and compiles only the bindings.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

checkout=$work/clone
options=(--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_Gnuradio=ON)
prepare _native lint
if [[ ${1:-} == --quick ]]; then
    checkout=$root
    cmake --build "$build" --target sparsefusion-archive >/dev/null
    options+=("--config-settings=cmake.define.PREBUILT_CORE=$build/lib/libsparsefusion-archive.a")
else
    clone_into "$checkout"
fi

unset PYTHONPATH CMAKE_ARGS
"$python" -m venv "$work/venv"
pip() { "$work/venv/bin/pip" --quiet --disable-pip-version-check "$@"; }
pip wheel --no-deps --wheel-dir "$work/wheels" "${options[@]}" "$checkout"
pip install --no-compile "$work"/wheels/*.whl

cd "$work"
! ldd venv/lib/*/site-packages/sparsefusion/_native*.so | grep gnuradio || fail "the wheel links GNU Radio"
venv/bin/python "$root/scripts/routes/use_wheel.py"

# Both in one process, on the NumPy that GNU Radio needs.
mkdir beside
cp -r venv/lib/*/site-packages/sparsefusion beside/
PYTHONPATH=$work/beside "$root/gr-sparsefusion" python "$root/scripts/routes/use_wheel.py" --beside-gnuradio
