#!/usr/bin/env bash
# Tag the current commit, push the tag and publish its release: release.sh TAG [NOTES]
set -euo pipefail
tag=${1:?Usage: release.sh TAG [NOTES]}

git tag "$tag"
git push -q origin "$tag"
gh release create "$tag" --notes "${2:-$(git log -1 --format=%s)}"
