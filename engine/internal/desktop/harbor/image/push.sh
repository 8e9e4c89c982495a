#!/bin/sh
# Builds the images that the tasks name, and pushes them. DOCKER may name another program, such as podman.
set -eu
cd "$(dirname "$0")"

# push FOLDER PLATFORM IMAGE
push() {
  "${DOCKER:-docker}" build --platform "${PLATFORM:-$2}" --tag "$3" "$1"
  "${DOCKER:-docker}" push "$3"
}

