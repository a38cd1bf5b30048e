#!/usr/bin/env bash
# Fails when a change could break a program that was written against the released Go API, which .ci/api describes.
set -euo pipefail
cd "$(dirname "$0")/.."

apidiff_version=v0.0.0-20261211212107-2c960c75c82f
tools=${XDG_CACHE_HOME:-$HOME/.cache}/palabre/tools
if [[ $(go version -m "$tools/apidiff" 2>/dev/null) != *"$apidiff_version"* ]]; then
  GOBIN=$tools go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd .ci/api && "$tools/apidiff" -m -w "$work/released" palabre)
# apidiff exits with 0 whatever it finds, and names each internal package on stderr.
"$tools/apidiff" -m -incompatible "$work/released" palabre >"$work/breaks" 2>"$work/log" || { cat "$work/log"; exit 1; }
if [ -s "$work/breaks" ]; then
  echo "These changes break the released API:"
  cat "$work/breaks"
  exit 1
fi
