#!/usr/bin/env bash
# Holds `aalab compare` to scikit-image's SSIM and NVIDIA's FLIP, on bytes and on floats.
set -euo pipefail

# shellcheck source=.ci/install.sh
source .ci/install.sh
install_python flip-evaluator==1.7 scikit-image pillow OpenEXR

folders=(references/expected references/truth)
if [ -d ../shared/cs1230/scenefiles ]; then
    folders+=(../shared/cs1230/scenefiles/antialias/{required,optional}_outputs)
else
    skip_part "the course's images"
fi
python host/metrics/tests/peers.py target/release/aalab "${folders[@]}"
