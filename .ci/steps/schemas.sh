#!/usr/bin/env bash
# Holds `aalab schema` to an outside validator, and lints the GitHub workflows.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_python check-jsonschema

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
target/release/aalab schema >"$work/schema.json"
check-jsonschema --check-metaschema "$work/schema.json"

folders=(scenefiles)
if [ -d ../shared/cs1230/scenefiles ]; then
    folders+=(../shared/cs1230/scenefiles)
else
    skip_part "the course's scenes"
fi
grep -rlZ --include='*.json' cameraData "${folders[@]}" |
    xargs -0 check-jsonschema --schemafile "$work/schema.json"
sed 's/"shininess"/"shinyness"/' scenefiles/checker-floor.json >"$work/misspelt.json"
if check-jsonschema --quiet --schemafile "$work/schema.json" "$work/misspelt.json"; then
    echo "the schema accepts an unknown key"
    exit 1
fi

check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$work/tools" --channel conda-forge actionlint
    "$work/tools/bin/actionlint"
else
    skip_part "actionlint, which needs micromamba"
fi
