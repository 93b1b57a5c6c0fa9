#!/usr/bin/env bash
# Gradescope runs this as root for each submission, from the folder that holds source/ and submission/.
set -uo pipefail
cd "$(dirname "$0")" || exit

arguments=()
seconds=
# shellcheck source=/dev/null
source source/settings.sh

# Submitted code runs as another user, so these stay closed to it even on a kernel without Landlock.
mkdir -p results
chmod 700 source submission results
work=$(mktemp -d "$PWD/results/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

# results.json is only ever replaced by a rename, so it is whole whenever the container is stopped.
cat >"$work/results.json" <<'JSON'
{
  "score": 0,
  "output": "This score is not final: the autograder was stopped before it finished. Please tell the course's staff.",
  "output_format": "text"
}
JSON
mv "$work/results.json" results/results.json

# A sixth of the time is left for the case in hand and for writing the results.
AALAB_CACHE=$work/cache source/course/aalab grade --course source/course "${arguments[@]}" \
    --threads 1 --deadline $((seconds * 5 / 6)) --out "$work/grades"
if [ -f "$work/grades/results.json" ]; then
    mv "$work/grades/results.json" results/results.json
fi
