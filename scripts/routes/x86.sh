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
    home=$(mktemp -d -p "$work") # FFTW keeps its plans for one processor there
    # On so old a processor VOLK asks /proc/cpuinfo, which describes the real one.
    [[ $processor != Conroe ]] || export VOLK_GENERIC=1
    for layer; do
        for program in "$build"/tests/test_$layer; do
            say "${processor%%[-,]*}: $(basename "$program")"
            HOME=$home qemu-x86_64 -cpu "$processor" "$program"
        done
    done
done
