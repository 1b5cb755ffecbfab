#!/bin/sh
# Runs defwatch from the bare clone that GitHub Actions and pre-commit provide, building it on first use.
set -eu
clone=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

# The build writes this file last.
if [ ! -f "$clone/dist/sbom.cdx.json" ]; then
  echo "Building defwatch, once." >&2
  (
    # In the clone, so that the scanned repository's .npmrc has no say.
    cd "$clone"
    [ -f node_modules/.package-lock.json ] || npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    npm run --silent build
  ) >&2 || {
    echo "defwatch could not be built, so nothing was checked. It needs Node 20.19 or later, npm and a registry." >&2
    exit 3
  }
fi
exec node "$clone/dist/defwatch.js" "$@"
