#!/usr/bin/env bash
# The grader's mutation suite on the CS1230 cases. `cargo xtask test` runs it on a course of our own.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

course=../shared/cs1230
if [ ! -d $course/template_inis ]; then
    skip_step "no course data in $course"
fi
# The same packages as `cargo xtask test` selects, so that nothing is compiled again.
AALAB_COURSE=$PWD/$course cargo test --release --no-default-features --workspace \
    --exclude='aalab-plugin-*' --exclude=aalab-sampling --test mutations -- --ignored --nocapture
rm -r target/tmp/mutations
