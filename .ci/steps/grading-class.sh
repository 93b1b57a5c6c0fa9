#!/usr/bin/env bash
# Grades the staff's images, then a class of 6: the verdicts, the memory and the cost of each folder.
set -euo pipefail

# shellcheck source=.ci/install.sh
source .ci/install.sh

course=../shared/cs1230
[ -d $course/template_inis ] || skip_step "no course data in $course"
install_packages jq time libxml2-utils

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AALAB_CACHE=$work/cache

mkdir "$work/staff" "$work/class"
cp $course/scenefiles/antialias/*_outputs/*.png "$work/staff"
# A failure costs more than a pass, so every other student has each image under the next one's name.
images=("$work"/staff/*.png)
for student in {1..6}; do
    mkdir "$work/class/$student"
    for index in "${!images[@]}"; do
        ln "${images[(index + student % 2) % ${#images[@]}]}" "$work/class/$student/${images[index]##*/}"
    done
done

# Leaves the CPU seconds and the peak kilobytes in $work/NAME.json.
measure() {
    local name=$1
    shift
    /usr/bin/time --quiet --format '{"seconds": [%U, %S], "kb": %M}' --output "$work/$name.json" \
        target/release/aalab grade --course $course --images "$@" --out "$work/$name-grades" >"$work/log"
}

measure one "$work/staff"
cat "$work/log"
# They lose nothing, but they are copies, so their points wait for review.
jq --exit-status '.submissions[0] | .score == 0 and .to_review == 80 and .out_of == 80' "$work/one-grades/grades.json"

rm -rf "$AALAB_CACHE"
measure all "$work"/class/* || [ $? = 1 ]
jq --exit-status '[.submissions[] | select(all(.cases[]; .verdict != "fail"))] | length == 3' "$work/all-grades/grades.json"
xmllint --noout "$work/all-grades/junit.xml"
jq --slurp 'map(.seconds |= add) | {
    first_s: .[0].seconds, further_s: ((.[1].seconds - .[0].seconds) / 5),
    one_mb: (.[0].kb / 1024), class_mb: (.[1].kb / 1024)
}' "$work/one.json" "$work/all.json" | tee "$work/figures.json"
jq --exit-status '.one_mb < 768 and .class_mb < 768' "$work/figures.json"
