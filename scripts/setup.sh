# The launcher's set-up and build. Expects $root, $build and $python.

say() { echo "gr-sparsefusion: $*" >&2; }
fail() { say "$@"; exit 1; }
listed() { [[ ! -f $1 ]] || grep -v '^#' "$1"; }

# Whether the stamp exists and none of the other paths changed after it.
is_current() { [[ -e $1 && -z $(find "${@:2}" -name __pycache__ -prune -o -newer "$1" -print -quit) ]]; }

install_system_packages() {
    local package missing=() sudo=()
    if [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/gnuradio-config-info ]] || ! command -v apt-get >/dev/null; then
        return 0 # use what is installed; configuring names what is missing
    fi
    for package in $(listed "$root/requirements/$1.apt"); do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing with apt: ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

create_environment() {
    local candidate
    for candidate in python3 /usr/bin/python3; do
        if "$candidate" -c 'from gnuradio import gr' 2>/dev/null; then
            "$candidate" -m venv --system-site-packages "$build/venv"
            return
        fi
    done
    fail "no python3 has GNU Radio. Install what your system calls:" $(listed "$root/requirements/run.apt")
}

install_python_packages() {
    local list=$root/requirements/$1.pip numpy
    [[ -x $python ]] || create_environment
    [[ -f $list ]] || return 0
    say "installing into build/venv:" $(listed "$list")
    # GNU Radio's bindings work only with the NumPy that they were built for.
    numpy=$("$python" -c 'import numpy; print(numpy.__version__)')
    "$python" -m pip install --quiet --requirement "$list" "numpy==$numpy"
}

compile() {
    local stamp=$build/stamps/built-$1
    is_current "$stamp" "$root"/{CMakeLists.txt,cmake,include,lib,python,tests} && return
    touch "$stamp.started"
    if [[ ! -f $build/Makefile && ! -f $build/build.ninja ]]; then
        say "building; the first time takes a few minutes"
        [[ -f $build/CMakeCache.txt ]] || ! command -v ninja >/dev/null || export CMAKE_GENERATOR=Ninja
        cmake -S "$root" -B "$build" --log-level=WARNING -Wno-dev -DPYTHON_EXECUTABLE="$python"
    fi
    cmake --build "$build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
    mv "$stamp.started" "$stamp"
}

# prepare TARGET GROUP...: installs each group's requirements, then builds the CMake target.
prepare() {
    local group
    mkdir -p "$build/stamps"
    {
        flock 9
        for group in "${@:2}"; do
            is_current "$build/stamps/$group" "$root/requirements/$group".* && continue
            install_system_packages "$group"
            install_python_packages "$group"
            touch "$build/stamps/$group"
        done
        compile "$1"
    } 9>"$build/stamps/lock" >&2 </dev/null
}
