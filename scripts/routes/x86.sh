#!/usr/bin/env bash
# Runs build/'s C++ tests on emulated x86 processors that lack AVX-512, AVX2 and SSE4 in turn, so
# that an instruction which a processor lacks is a crash: scripts/routes/x86.sh [LAYER...]
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

prepare all
install_system_packages qemu-user
(($#)) || set -- '*'

# Haswell's extra flags name features that qemu would warn of.
for processor in Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid Westmere Conroe; do
    for layer; do
        for program in "$build"/tests/test_$layer; do
            say "${processor%%[-,]*}: $(basename "$program")"
            HOME=$work qemu-x86_64 -cpu "$processor" "$program" # FFTW keeps its plans in HOME
        done
    done
done
