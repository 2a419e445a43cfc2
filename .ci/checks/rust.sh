#!/bin/sh
# Formats, lints and tests the Rust SDK with the oldest Rust that it supports,
# Debian's. e2e/authoring builds it with a current one too.
set -eu
cd "$(dirname "$0")/../.."
tools=${MCPRUN_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mcprun-test}
export CARGO_TARGET_DIR="$tools/cargo-checks" CARGO_HOME="$tools/cargo-home"
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0
mkdir -p "$CARGO_HOME"
cat >"$CARGO_HOME/config.toml" <<'EOF'
net.offline = true
source.crates-io.replace-with = "debian"
source.debian.directory = "/usr/share/cargo/registry"
EOF
PATH=/usr/bin:$PATH

git ls-files -z '*.rs' | xargs -0 rustfmt --check --edition 2021
rustfmt --check --edition 2021 <internal/author/templates/rust/src/lib.rs.tmpl
cd sdk-guest/rust
locks=$PWD
trap 'rm -f "$locks/Cargo.lock" "$locks/stdio/Cargo.lock"' EXIT
cargo clippy --quiet --all-targets -p mcprun -p mcprun-derive -- -D warnings
cargo clippy --quiet --target wasm32-wasi -- -D warnings
cargo test --quiet

# This crate is for rmcp, which needs a current Rust and crates.
cd stdio
PATH=$tools/rust/bin:$PATH CARGO_HOME=$tools/cargo-current-home cargo clippy --quiet --target wasm32-wasip1 -- -D warnings
