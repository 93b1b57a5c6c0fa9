#!/usr/bin/env bash
# Ranks Mitsuba's renders of its Cornell box, and holds the figures to theory and to NVIDIA's FLIP.
set -euo pipefail

# shellcheck source=.ci/install.sh
source .ci/install.sh
install_python flip-evaluator==1.7 mitsuba numpy

python .ci/other_renderers.py target/release/aalab target/other-renderers
