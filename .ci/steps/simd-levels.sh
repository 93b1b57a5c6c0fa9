#!/usr/bin/env bash
# The closed forms of the tracer, the metrics and the bundled plugins, on the narrower instruction
# sets. `cargo xtask test` runs them on the widest.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

for level in sse2 avx2; do
    # The same packages as `cargo xtask test` selects, so that nothing is compiled again.
    AALAB_SIMD=$level cargo test --release --no-default-features --workspace \
        --exclude='aalab-plugin-*' --exclude=aalab-sampling \
        --test render --test closed_forms --test loader --test bundled
done
