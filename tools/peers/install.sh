# shellcheck shell=bash
# Installs into .peers/, for tools/install-peers and tools/lint.

# once NAME LIST COMMAND: runs `COMMAND FOLDER LIST` unless that has succeeded for this list before.
once() {
  local name=$1 list=tools/peers/$2 command=$3
  cmp -s "$list" ".peers/$name.done" && return
  echo "installing $name" >&2
  mkdir -p .peers/
  rm -rf ".peers/$name" ".peers/$name.done"
  if "$command" "$PWD/.peers/$name" "$list" >".peers/$name.log" 2>&1; then
    cp "$list" ".peers/$name.done"
  else
    tail -n 20 ".peers/$name.log" >&2
    echo "MISSING PEER: $name could not be installed" >&2
    return 1
  fi
}

from_pypi() { python3 -m venv "$1" && "$1/bin/pip" install --no-compile -r "$2"; }

from_npm() {
  mkdir "$1" && cp "$2" "$1/package.json" &&
    (cd "$1" && npm install --omit=dev --ignore-scripts --no-audit --no-fund)
}
