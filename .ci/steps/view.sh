#!/usr/bin/env bash
# Works `aalab view` with keys and mouse, on an X server of its own. The screenshots stay in target/view.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_packages xvfb xdotool libxcursor1
install_python numpy
python .ci/view.py target/release/aalab target/view
