#!/usr/bin/env bash
# `cargo install --git` of the last commit gives an aalab that works once its source is gone.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet --no-local . "$work/aalab-source"
git -C "$work/aalab-source" checkout --quiet -B installed

# A copy of the checkout's build spares compiling most crates again. In the target folder itself,
# cargo would later take what it built here, with this source's path in it, for the checkout's own.
mkdir -p "$work/target/release"
cp -a target/release/{.fingerprint,build,deps} "$work/target/release"
# These take long to optimise, and the trial below spends no time in them.
unoptimised=(--config=profile.release.package.aalab{,-engine,-report}.opt-level=0)
cargo install --locked --git "file://$work/aalab-source" aalab --root "$work/root" \
    --target-dir "$work/target" "${unoptimised[@]}"

rm -rf "$work"/{aalab-source,target} "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/aalab-source-*
bash .ci/try-installed.sh --hide-checkout "$work/root/bin/aalab"
