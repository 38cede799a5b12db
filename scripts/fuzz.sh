#!/usr/bin/env bash
# Fuzzes the model reader under sanitizers and a 512 MiB memory cap: scripts/fuzz.sh [SECONDS]
# Needs Clang with libFuzzer (Debian: clang, libclang-rt-dev). Findings land in build/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/.."
out=build/fuzz
mkdir -p $out/corpus

# As one file, which spares most of the time that the headers take.
for source in tests/fuzz/model_reader.cc lib/{classifier,model,pursuit}/*.cc lib/support/{buffer,files}.cc \
    lib/linalg/decompositions.cc; do
    [[ $source == *somp.cc || $source == *encoder.cc ]] || echo "#include \"$PWD/$source\""
done >$out/all.cc
read -ra libraries < <(pkg-config --cflags --libs eigen3 libhwy volk)
clang++ -std=c++17 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -DHWY_COMPILE_ONLY_STATIC -DHWY_BROKEN_EMU128=0 -Iinclude -Ilib -o $out/model_reader $out/all.cc \
    lib/kernels/{atom_scores,combine,inner_products,panel_products,shares_above}.cc "${libraries[@]}"

ASAN_OPTIONS=quarantine_size_mb=64 $out/model_reader -rss_limit_mb=512 -malloc_limit_mb=256 -timeout=10 \
    -max_total_time="${1:-300}" -artifact_prefix=$out/ $out/corpus tests/fixtures
