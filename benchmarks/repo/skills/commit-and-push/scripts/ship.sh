#!/usr/bin/env bash
# Commit some paths and push the branch: ship.sh MESSAGE PATH...
set -euo pipefail
: "${2:?Usage: ship.sh MESSAGE PATH...}"

git add -- "${@:2}"
git commit -qm "$1"
git push -qu origin HEAD
git log -1 --stat --format='Pushed %h %s'
