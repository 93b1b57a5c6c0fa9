#!/usr/bin/env bash
# The adaptive samplers on the course's shadow_test, and `footprint` on the course's textures.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

course=../shared/cs1230/scenefiles
if [ ! -d $course ]; then
    skip_step "no course data in $course"
fi
install_packages jq

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AALAB_CACHE=$work/cache

# Each matches the error of `stratified` at 16 spp with at most half the rays.
target/release/aalab run $course/illuminate/required/shadow/shadow_test.json --filter bilinear \
    --sampler stratified,adaptive-variance,adaptive-recursive --spp 16 --no-analysis --out "$work/out"
jq --compact-output '.cells[] | {sampler, rmse, rays_per_pixel}' "$work/out/results.json"
jq --exit-status '(.cells[] | select(.sampler == "stratified")) as $goal
    | [.cells[] | select(.sampler != "stratified")] | length == 2
    and all(.rmse <= $goal.rmse and .rays_per_pixel <= $goal.rays_per_pixel / 2)' \
    "$work/out/results.json"

# Each figure is the RMSE of OpenImageIO 2.4's anisotropic filter on the same workload, with
# bilinear taps, an anisotropy of up to 1024 and derivatives scaled by 0.625.
while read -r texture peer; do
    target/release/aalab bench filters --texture "$course/antialias/required/textures/$texture" \
        --filter footprint --json >"$work/bench.json"
    jq --compact-output '.[]' "$work/bench.json"
    jq --exit-status --argjson peer "$peer" '.[0].rmse <= $peer / 2' "$work/bench.json"
done <<END
board.png 0.0072
bricks.jpg 0.0052
marble-board.jpg 0.0052
ornate.jpg 0.0231
END
