#!/usr/bin/env bash
# Plugins in Python, and point files as NumPy and SciPy write them.
set -euo pipefail

# shellcheck source=.ci/install.sh
source .ci/install.sh
install_python numpy scipy
python host/runner/tests/python_plugins.py target/release/aalab
