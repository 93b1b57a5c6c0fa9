#!/usr/bin/env bash
# The closed forms of the tracer, the metrics and the bundled plugins, on the narrower instruction
# sets. `cargo xtask test` runs them on the widest.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

for level in sse2 avx2; do
    skipped=()
    if [ $level = sse2 ]; then
        # Without fused multiply-adds, its thousands of tiny mirrors differ in 23 pixels. It allows 19.
        skipped=(--skip instances_look_like_the_shapes_written_out)
        skip_part "one test of instances is known to fail on SSE2"
    fi
    # The same packages as `cargo xtask test` selects, so that nothing is compiled again.
    AALAB_SIMD=$level cargo test --release --no-default-features --workspace \
        --exclude='aalab-plugin-*' --exclude=aalab-sampling \
        --test render --test closed_forms --test loader --test bundled -- "${skipped[@]}"
done
