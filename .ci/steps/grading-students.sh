#!/usr/bin/env bash
# The grader's agreement with the labels of real students' renders.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

[ -f ../shared/class/labels.tsv ] || skip_step "no students' renders in ../shared/class"
install_packages python3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
AALAB_CACHE=$work/cache python3 .ci/student_agreement.py target/release/aalab ../shared/cs1230 ../shared/class "$work"
