# shellcheck shell=bash
# Set-up and building, for the launcher and the other scripts.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build

say() { echo "gr-sparsefusion: $*" >&2; }
fail() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }
listed() { grep -hv '^#' "$@"; }
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# Whether the stamp exists and none of the other paths changed after it.
is_current() { [[ -e $1 && -z $(find "${@:2}" -newer "$1" -print -quit) ]]; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        fail "there is no sudo here. As root, run: $*"
    fi
}

install_system_packages() {
    local package missing=() gnuradio
    gnuradio=$(command -v gnuradio-config-info || true)
    if ! has apt-get || [[ -n ${CONDA_PREFIX:-} && $gnuradio == "$CONDA_PREFIX"/* ]]; then
        return 0 # use what is installed; configuring names what is missing
    fi
    for package; do
        # A second GNU Radio would break one that was built from source.
        [[ $package == gnuradio* && -n $gnuradio && ! $gnuradio -ef /usr/bin/gnuradio-config-info ]] && continue
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing with apt: ${missing[*]}"
    as_root sh -c 'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"' \
        apt --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# require GROUP...: installs the system packages that requirements/ lists for these groups.
require() {
    local group lists=() stamps=() packages
    mkdir -p "$build/stamps"
    for group; do
        is_current "$build/stamps/$group" "$root/requirements/$group.apt" && continue
        lists+=("$root/requirements/$group.apt")
        stamps+=("$build/stamps/$group")
    done
    ((${#lists[@]})) || return 0
    mapfile -t packages < <(listed "${lists[@]}")
    install_system_packages "${packages[@]}"
    touch "${stamps[@]}"
}

# The linters live in build/venv, which also sees the system's packages.
require_linters() {
    is_current "$build/stamps/linters" "$root/requirements/lint.pip" && return
    say "installing into build/venv: $(xargs <"$root/requirements/lint.pip")"
    [[ -x $build/venv/bin/python ]] || "$(cached PYTHON_EXECUTABLE)" -m venv --system-site-packages "$build/venv"
    "$build/venv/bin/python" -m pip install --quiet --requirement "$root/requirements/lint.pip" >&2
    touch "$build/stamps/linters"
}

# Not a user's own Python packages, but a folder that only the launcher puts on the path.
require_test_packages() {
    {
        flock 9
        is_current "$build/stamps/test-packages" "$root/requirements/test.pip" && return
        rm -rf "$build/test-packages"
        PIP_ROOT_USER_ACTION=ignore "$(cached PYTHON_EXECUTABLE)" -m pip install --quiet --disable-pip-version-check \
            --no-deps --target "$build/test-packages" --requirement "$root/requirements/test.pip" ||
            say "pip could not fetch requirements/test.pip, which only the tests and benchmarks need"
        [[ ! -d $build/test-packages ]] || touch "$build/stamps/test-packages"
    } 9>"$build/stamps/lock" >&2 </dev/null
}

configure() {
    local options
    if ! has cmake || ! has "${CXX:-c++}" || ! { has ninja || has make; }; then
        fail "CMake, a C++ compiler and Ninja or Make are needed. Install what your system calls:" \
            "$(listed "$root"/requirements/{build,run}.apt | xargs)"
    fi
    say "building; the first time takes a few minutes"
    [[ -f $build/CMakeCache.txt ]] || ! has ninja || local -x CMAKE_GENERATOR=Ninja
    read -ra options <<<"${CMAKE_ARGS:-}"
    # A unity build reads GNU Radio's and Eigen's headers once per folder, not once per file.
    if ! cmake -S "$root" -B "$build" --log-level=WARNING -Wno-dev -DCMAKE_UNITY_BUILD=ON "${options[@]}" >/dev/null; then
        rm -f "$build/CMakeCache.txt" # or it would remember the compiler and libraries that failed
        exit 1
    fi
}

# One compiler per core, but no more than memory holds: a Raspberry Pi has less than its cores could use.
job_count() {
    [[ -z ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]] || { echo "$CMAKE_BUILD_PARALLEL_LEVEL"; return; }
    awk -v cores="$(nproc)" '/^MemAvailable/ { fit = int($2 / 1500000); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

compile() {
    local stamp=$build/stamps/built-$1
    local sources=("$root"/{CMakeLists.txt,cmake,include,lib,requirements,tests/{CMakeLists.txt,cpp}})
    sources+=("$root"/python/{CMakeLists.txt,bindings,*.in} "$build/CMakeCache.txt")
    # The build tree links to the Python sources, so only a new name there needs a build.
    [[ -f $build/CMakeCache.txt && ! $root/python/sparsefusion -nt $stamp ]] && is_current "$stamp" "${sources[@]}" && return
    [[ -f $build/CMakeCache.txt && (-f $build/Makefile || -f $build/build.ninja) ]] || configure
    [[ $(cached ENABLE_PYTHON) != OFF ]] || fail "build/ was configured without Python. Run: cmake -B build -DENABLE_PYTHON=ON"
    touch "$stamp.started"
    cmake --build "$build" --target "$1" --parallel "$(job_count)" 2>&1 |
        sed -Eu '/Re-checking globbed|no work to do|Built target|^-- /d'
    mv "$stamp.started" "$stamp"
}

# prepare TARGET GROUP...: installs what building, running and the groups need, then builds the CMake target.
prepare() {
    mkdir -p "$build/stamps"
    {
        flock 9
        require build run "${@:2}"
        compile "$1"
    } 9>"$build/stamps/lock" >&2 </dev/null
    # shellcheck disable=SC2034 # for the callers
    python=$(cached PYTHON_EXECUTABLE)
}
