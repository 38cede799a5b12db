#!/usr/bin/env bash
# Builds and tests the conda package, and leaves it in build/conda/. Needs micromamba.
# Arguments go to rattler-build, such as: --variant python=3.12
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

has micromamba || fail "micromamba is needed"
clone_into "$work/clone"
micromamba create --yes --quiet --prefix "$work/env" --override-channels --channel conda-forge rattler-build
micromamba run --prefix "$work/env" rattler-build build --channel conda-forge \
    --recipe "$work/clone/packaging/conda/recipe.yaml" --output-dir "$work/output" "$@"
install -v -m 644 -D -t "$build/conda" "$work"/output/*/gr*.conda
