# shellcheck shell=bash
# The installers whose locks are read. Install scripts would put the programs of pnpm and Bun in place, so links do.

node_installers() {
  local program
  from_npm "$1" "$2" || return
  for program in "$1"/node_modules/@pnpm/exe.*/pnpm "$1"/node_modules/@oven/*/bin/bun; do
    if "$program" --version; then ln -sf "$program" "$1/"; fi
  done
  [[ -e $1/pnpm && -e $1/bun ]]
}

once poetry poetry.txt from_pypi &
once installers installers.json node_installers && wait $!
