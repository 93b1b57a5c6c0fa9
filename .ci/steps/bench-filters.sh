#!/usr/bin/env bash
# The form and the errors of `aalab bench filters`. Its ground truth is too slow for the test suite.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_packages jq

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AALAB_CACHE=$work/cache

target/release/aalab render zone-plate --size 200x150 --out "$work/texture.png"
target/release/aalab bench filters --texture "$work/texture.png" --json | tee "$work/bench.json"
# The eye's weights pass less than the whole error, and a point sample aliases more than a Gaussian.
jq --exit-status 'length >= 13
    and all(.ns_per_lookup > 0 and .rmse > 0 and .error > .visible_error and .visible_error > 0)
    and (INDEX(.filter) | map_values(.rmse) | .ewa < .trilinear and .trilinear < .nearest)
    and (INDEX(.filter) | map_values(.error) | .ewa < .nearest)' "$work/bench.json"
