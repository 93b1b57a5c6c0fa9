#!/usr/bin/env bash
# Type-checks the workspace for Windows and for ARM macOS, whose SIMD is NEON. It links and runs nothing.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

if ! command -v micromamba >/dev/null; then
    skip_step "no micromamba to fetch other standard libraries"
fi
version=1.96.0
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
prefix=$PWD/target/cross-rust
if [ ! -x "$prefix/bin/rustc" ]; then
    packages=("rust=$version" "rust-std-x86_64-unknown-linux-gnu=$version")
    for target in "${targets[@]}"; do
        packages+=("rust-std-$target=$version")
    done
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --no-deps "${packages[@]}"
fi
# minifb compiles Objective-C for macOS, which only a link would need.
export CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true
# blake3 would otherwise need each platform's C compiler.
RUSTC=$prefix/bin/rustc CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc RUSTFLAGS="-D warnings" \
    cargo check --locked --workspace --all-targets --no-default-features --features blake3/pure \
    --target-dir target/cross "${targets[@]/#/--target=}"
