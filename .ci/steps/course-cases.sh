#!/usr/bin/env bash
# Renders each case of the CS1230 data and holds it to its floors against the staff's image.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

course=../shared/cs1230
if [ ! -f "$course/cases.tsv" ]; then
    skip_step "no course data in $course"
fi
install_packages jq time

aalab=$PWD/target/release/aalab
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export AALAB_CACHE=$scratch/cache
most_kb=300000
passed=0
failed=0
cd "$course"
while IFS=$'\t' read -r name ini reference flags min_ssim min_within2 _; do
    read -ra words <<<"$flags"
    [ "$flags" != - ] || words=()
    /usr/bin/time --format %M --output "$scratch/kb" \
        "$aalab" render "$ini" "${words[@]}" --out "$scratch/case.png" 2>"$scratch/log" ||
        { cat "$scratch/log"; exit 1; }
    scores=$("$aalab" compare "$reference" "$scratch/case.png" --json)
    kb=$(<"$scratch/kb")
    if jq -e ".ssim >= $min_ssim and .within2 >= $min_within2" <<<"$scores" >/dev/null &&
        [ "$kb" -lt $most_kb ]; then
        verdict=ok passed=$((passed + 1))
    else
        verdict=FAILED failed=$((failed + 1))
    fi
    printf '%-6s %-50s ssim %.4f (%s)  within2 %.4f (%s)  %d MB\n' $verdict "$name" \
        "$(jq .ssim <<<"$scores")" "$min_ssim" "$(jq .within2 <<<"$scores")" "$min_within2" $((kb / 1000))
done < <(tail -n +2 cases.tsv)
echo "course cases: $passed passed, $failed failed"
[ $failed = 0 ] && [ $passed -gt 0 ]
