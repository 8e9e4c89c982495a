#!/bin/sh
# Usage: replace-depends.sh FILE RELATIONS
# Repacks a .deb file with other dependencies. Forcing dpkg past the old ones would leave
# apt unable to install anything afterwards.
set -eu
unpacked=$(mktemp -d)
dpkg-deb --raw-extract "$1" "$unpacked/files"
awk '/^[^ \t]/ { skip = tolower($0) ~ /^(pre-)?depends:/ } !skip && NF' "$unpacked/files/DEBIAN/control" >"$unpacked/control"
# The two fields have been merged, and this one is the stricter.
[ -z "$2" ] || printf 'Pre-Depends: %s\n' "$2" >>"$unpacked/control"
cat "$unpacked/control" >"$unpacked/files/DEBIAN/control"
dpkg-deb --nocheck -Znone --build "$unpacked/files" "$1" >/dev/null
rm -rf "$unpacked"
