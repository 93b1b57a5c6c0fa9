#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

packages=()
# shellcheck source=/dev/null
source settings.sh
if [ ${#packages[@]} -gt 0 ]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"
fi

# If this aalab needs a newer system than the base image, that shows now and not at a deadline.
chmod +x course/aalab
course/aalab --version
