#!/usr/bin/env bash
# Prints the licence of each package that the bundled page holds code of. It fails if a package has none.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# The first line is the page itself, and esbuild only makes the bundle.
npm ls --omit=dev --all --parseable | tail --lines=+2 | sed 's|.*/node_modules/||' | grep --invert-match esbuild | sort |
  while read -r package; do
    printf '\n=== %s\n\n' "$package"
    cat "node_modules/$package"/LICENSE*
  done
