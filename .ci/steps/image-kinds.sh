#!/usr/bin/env bash
# Holds the image readers to files from other writers, and the writers to other readers.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_python pillow pypng numpy OpenEXR
python3 host/scene/tests/pillow_images.py target/release/aalab
python3 host/scene/tests/openexr_images.py target/release/aalab
python3 host/runner/tests/written_images.py target/release/aalab
