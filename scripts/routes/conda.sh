#!/usr/bin/env bash
# Runs all tests in a new conda-forge environment, then installs into it. Needs micromamba.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

has micromamba || fail "micromamba is needed"
clone_into "$work/clone"
micromamba create --yes --quiet --prefix "$work/env" --file "$work/clone/packaging/conda/environment.yml"

in_environment() { micromamba run --prefix "$work/env" "$@"; }
in_environment "$work/clone/gr-sparsefusion" test
in_environment "$work/clone/gr-sparsefusion" install 2>&1 | tee "$work/log"
! grep -q '^export' "$work/log" || fail "an environment should need no variable"
rm -rf "$work/clone"
in_environment "$root/scripts/routes/use_install.sh" --cpp
