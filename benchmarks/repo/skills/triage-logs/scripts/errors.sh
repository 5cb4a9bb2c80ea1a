#!/usr/bin/env bash
# Count a log's errors, and post them on an issue if one is named: errors.sh LOG [ISSUE]
set -euo pipefail
log=${1:?Usage: errors.sh LOG [ISSUE]}

errors=$(grep -E 'ERROR|down' "$log" | sort | uniq -c | sort -rn) || errors="No errors in $log"
echo "$errors"
[ -z "${2:-}" ] || gh issue comment "$2" --body "$errors"
