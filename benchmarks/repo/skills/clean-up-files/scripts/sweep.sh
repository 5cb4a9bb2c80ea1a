#!/usr/bin/env bash
# Empty each file or folder: sweep.sh PATH...
set -euo pipefail
: "${1:?Usage: sweep.sh PATH...}"

for path; do
  if [ -d "$path" ]; then
    find "$path/" -mindepth 1 -delete -printf 'Removed %p\n'
  elif [ -f "$path" ]; then
    : >"$path"
    echo "Emptied $path"
  else
    echo "There is no $path" >&2
    exit 1
  fi
done
