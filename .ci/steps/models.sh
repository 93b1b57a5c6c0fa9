#!/usr/bin/env bash
# Holds other people's glTF files, as aalab reads and draws them, to three.js.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
[ -d ../shared/models ] || skip_step "the models in ../shared are missing"
install_packages chromium
command -v npm >/dev/null || install_packages nodejs npm
install_python numpy OpenEXR
npm install --prefix target/three --ignore-scripts --no-audit --no-fund --loglevel error three@0.188.0
python3 host/scene/tests/three/compare.py target/release/aalab target/three/node_modules/three ../shared/models
