#!/bin/sh
# Empty one log, and archive what it held: rotate.sh FILE [--discard]
set -eu
[ "${2:-}" = --discard ] || cat "logs/$1" >>"archive/$1"
: >"logs/$1"
echo "Rotated logs/$1"
