#!/bin/sh
# Fails if a program written against the last release would no longer compile.
set -eu
cd "$(dirname "$0")/../.."
release=477f7e38479e8c1835b6cbfc6ab0febd746a7541

old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT
# A shallow clone lacks the commit.
if ! git cat-file -e "$release" 2>/dev/null && ! git fetch -q --depth 1 origin "$release"; then
  echo "skipped: this checkout has no history, and so no release to compare with"
  exit 0
fi
git archive -o "$old/source.tar" "$release"
tar -xf "$old/source.tar" -C "$old"

status=0
# compare FOLDER IMPORT-PATH [FLAG]. apidiff exits with 0 whatever it finds.
compare() {
  (cd "$old/$1" && apidiff ${3:+"$3"} -w "$old/api" "$2")
  broken=$(cd "$1" && apidiff ${3:+"$3"} -incompatible "$old/api" "$2")
  [ -z "$broken" ] || { printf '%s breaks its released API:\n%s\n' "$2" "$broken"; status=1; }
}

module=github.com/mcprun/mcprun
for package in runtime manifest hostfuncs; do
  compare . "$module/$package"
done
# Guests build the SDK for Wasm, and their tests build it natively.
compare sdk-guest/go "$module/sdk-guest/go" -m
export GOOS=wasip1 GOARCH=wasm
compare sdk-guest/go "$module/sdk-guest/go" -m
exit "$status"
