#!/bin/sh
# Delete one export: clear.sh FILE
set -eu
rm -v "exports/$1"
