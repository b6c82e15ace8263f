#!/usr/bin/env bash
# Packs `pnpm bench gpu`, with this machine's Node and with Dawn, into one archive that needs no
# network on another Linux machine. Run `pnpm build` first.
#
#   packages/bench/scripts/offline-archive.sh [out/lp-gpu.tar.xz]
set -euo pipefail

archive=$(realpath -m "${1:-out/lp-gpu.tar.xz}")
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/lp-gpu
mkdir -p "$root/peers" "$(dirname "$archive")"

node_modules/.bin/esbuild src/suites/gpu.ts --bundle --platform=node --format=esm --log-level=warning \
  --banner:js='import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' \
  --outfile="$root/app/gpu.mjs"
cp peers/{cql_step,gru_step,torch_timing}.py "$root/peers"
cp "$(node -p process.execPath)" "$root/node"

npm install --prefix "$root" --no-audit --no-fund --ignore-scripts --silent webgpu@0.6.2
find "$root/node_modules/webgpu/dist" -mindepth 1 -maxdepth 1 ! -name "linux-$(node -p process.arch)" -exec rm -r {} +

printf '%s\n' '#!/bin/sh' 'cd "$(dirname "$0")" && exec ./node app/gpu.mjs' >"$root/run"
chmod +x "$root/run"

tar -C "$stage" -c lp-gpu | xz -2 -T0 >"$archive"
bytes=$(stat -c %s "$archive")
echo "$archive: $((bytes / 1000000)) MB. On the other machine: tar xf $(basename "$archive") && lp-gpu/run"
[ "$bytes" -lt 50000000 ]
