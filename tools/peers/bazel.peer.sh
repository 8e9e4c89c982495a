# shellcheck shell=bash
# Without micromamba, the tests take $BAZEL or the Bazel on PATH, and name the versions that they miss.
command -v micromamba >/dev/null || return 0
if ! (for flavor in 9 7 7-workspace; do tools/offline-bazel $flavor || exit; done) >.peers/bazel.log 2>&1; then
  tail -n 20 .peers/bazel.log >&2
  echo "MISSING PEER: Bazel could not be installed" >&2
  return 1
fi
