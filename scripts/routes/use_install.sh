#!/usr/bin/env bash
# Uses the gr-sparsefusion on the path as its users do. With --cpp it builds the C++ example too.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
command=$(command -v gr-sparsefusion)
prefix=$(dirname "$(dirname "$command")")
python=$(sed -n '1s/^#!//p' "$command")

HOME=$(mktemp -d) # Companion keeps a cache there
trap 'rm -rf "$HOME"' EXIT
cd "$HOME"

gr-sparsefusion demo
$python "$here/use_install.py" "$prefix"
if [[ ${1:-} == --cpp ]]; then
    cmake -S "$prefix/share/gnuradio/examples/sparsefusion/cpp" -B example -Wno-dev >/dev/null
    cmake --build example >/dev/null
    example/separate_tones
fi
