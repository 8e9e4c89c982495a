#!/bin/sh
# Lists the commits since the last tag, or all of them when there is none.
set -eu
if tag=$(git describe --tags --abbrev=0 2>/dev/null); then
  exec git log --no-merges --format='%h %s' "$tag..HEAD"
fi
exec git log --no-merges --format='%h %s'
