#!/bin/sh
# Usage: install.sh FOLDER
# Installs what the files of FOLDER describe. Each may be absent.
#   architectures  where the packages run, one on each line
#   release        the code name of the release that a lock was made for
#   names          arguments of `apt-get install`, one on each line
#   sources.list   more repositories in which to look for those
#   locked         in place of names, a line "name version SHA-256 URL" for each package
#   download       "SHA-256 URL" of one more .deb file
#   depends        the dependencies to give that file
set -eu
cd "$1"
export DEBIAN_FRONTEND=noninteractive
# apt reads keys and writes downloads as a user of its own.
chmod -R a+rX ..
files=$(mktemp -d)
chown _apt "$files"

fail() {
  echo "agentpack: $*" >&2
  exit 1
}

check_base() {
  architecture=$(dpkg --print-architecture)
  if [ -f architectures ] && ! grep -qx "$architecture" architectures; then
    fail "these packages are for $(paste -sd/ architectures), and the base image is $architecture; build it for that platform"
  fi
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release | tr -d '"')
  if [ -f release ] && [ "$release" != "$(cat release)" ]; then
    fail "the lock is for $(cat release), and the base image is $release; change base_image, or lock with its sources"
  fi
}

# fetch NAME SHA256 URL
fetch() {
  # A base image may have no certificates yet. The SHA-256 vouches for the file in their place.
  verify_peer=true
  [ -s /etc/ssl/certs/ca-certificates.crt ] || verify_peer=false
  /usr/lib/apt/apt-helper -qq -o Acquire::Retries=3 -o Acquire::https::Verify-Peer=$verify_peer \
    download-file "$3" "$files/$1.deb" "SHA256:$2" </dev/null ||
    fail "$3 is missing, or its SHA-256 is not $2; point package_mirrors or package_url at a copy of the pinned file"
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status} ${Version}' "$1" 2>/dev/null)" = "installed $2" ]; }

install_packages() {
  set -- --yes --no-install-recommends --allow-downgrades "$@"
  snaps=$(apt-get install --simulate "$@" | grep -E '^Inst (snapd |[^(]*\([^ ]*[0-9]snap[0-9])' | cut -d' ' -f2 | paste -sd' ')
  [ -z "$snaps" ] || fail "apt would install $snaps, so a package only installs a snap, and no snap runs in a container;" \
    "take the application from its vendor with an apt_source that has release, or use a Debian base_image"
  # Ubuntu's image leaves translations out, so an application would ignore its language setting.
  apt-get install -q -o 'Dpkg::Options::=--path-include=/usr/share/locale/*' "$@"
}

check_base
set --
if [ -f download ]; then
  read -r sum url <download
  fetch _application "$sum" "$url"
  [ ! -f depends ] || sh replace-depends.sh "$files/_application.deb" "$(cat depends)"
  set -- "$files/_application.deb"
fi
if [ -f locked ]; then
  while read -r name version sum url; do
    is_installed "$name" "$version" && continue
    fetch "$name" "$sum" "$url"
    set -- "$@" "$files/$name.deb"
  done <locked
  # Without sources apt can add nothing that the lock lacks.
  mkdir "$files/no-sources"
  install_packages --no-remove -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$files/no-sources" "$@"
  while read -r name version _; do
    is_installed "$name" "$version" || fail "apt did not install $name $version, which the lock has"
  done <locked
else
  [ ! -f sources.list ] || cp sources.list /etc/apt/sources.list.d/agentpack.list
  while read -r name; do set -- "$@" "$name"; done <names
  apt-get update -q --error-on=any
  install_packages "$@"
  apt-get clean
  rm -rf /etc/apt/sources.list.d/agentpack.list /var/lib/apt/lists/*
fi
rm -rf "$files"
