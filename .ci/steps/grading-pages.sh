#!/usr/bin/env bash
# The grade pages' scripts: types, lints, and the assistant's and the student's steps in headless Chromium.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_packages chromium fonts-liberation
command -v npm >/dev/null || install_packages nodejs npm

cd host/grade
npm ci --no-audit --no-fund --loglevel error
npm run check
npm test
