#!/usr/bin/env bash
# The report's pages: types, lints, the committed bundle, and every interaction in Chromium and Firefox.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_packages chromium firefox-esr fonts-liberation
command -v npm >/dev/null || install_packages nodejs npm

cd host/report
if grep -q '"resolved"' package-lock.json; then
    echo "package-lock.json names a registry; see .npmrc" >&2
    exit 1
fi
npm ci --ignore-scripts --no-audit --no-fund --loglevel error
npm run check
npm test
