#!/bin/sh
# Runs `agentpack session` on this skill's library. It holds no path of any machine: a registered
# skill lies in STATE/generations/DIGEST/, and finds from there the engine that was copied for it.
set -eu

fail() {
  echo "agentpack: $1" >&2
  exit 2
}

skill=$(CDPATH='' cd -P -- "$(dirname -- "$0")/.." && pwd -P)
generation=${skill%/*}
[ $# -gt 0 ] || set -- status

# A host that `bazel run` started passes these on, and the engine would act on them.
unset AGENTPACK_LAUNCH BUILD_WORKING_DIRECTORY

if [ -f "$generation/registration.json" ] && [ -f "$generation/engine.sha256" ]; then
  engine=${generation%/*/*}/engines/$(cat "$generation/engine.sha256")/agentpack
  [ -x "$engine" ] || fail "cannot run $engine; register this skill again"
  exec "$engine" session "$@" --generation "$generation"
fi

command -v agentpack >/dev/null ||
  fail "this copy of the skill is not registered, and there is no agentpack on PATH; install agentpack"
exec agentpack session "$@" --library "$skill"
