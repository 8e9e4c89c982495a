# shellcheck shell=bash
# Real tarballs and wheels, which the tests of lock files serve from a registry on loopback.

npm_tarballs() (
  mkdir -p "$1/project" && cp "$2" "$1/project/package.json" && cd "$1/project" &&
    npm install --package-lock-only --ignore-scripts --no-audit --no-fund || return
  # shellcheck disable=SC2016 # The template is JavaScript's.
  node -p 'Object.entries(require("./package-lock.json").packages).filter(([folder]) => folder)
    .map(([folder, { name, version }]) => `${name ?? folder.split("node_modules/").pop()}@${version}`).join("\n")' |
    xargs -n 40 -P 4 npm pack --silent --ignore-scripts --pack-destination .. && cd .. && rm -r project
)

wheels() {
  local target tags
  from_pypi "$1/venv" tools/peers/uv.txt || return
  for target in linux:manylinux_2_28_x86_64:manylinux2014_x86_64 aarch64-apple-darwin:macosx_14_0_arm64 windows:win_amd64; do
    IFS=: read -ra tags <<<"${target#*:}"
    "$1/venv/bin/uv" pip compile --quiet --no-cache --native-tls --python "$1/venv/bin/python" --python-platform "${target%%:*}" "$2" >"$1/pins.txt" &&
      "$1/venv/bin/pip" download --no-deps --only-binary :all: --dest "$1" -r "$1/pins.txt" "${tags[@]/#/--platform=}" || return
  done
}

once tarballs tarballs.json npm_tarballs &
tarballs=$!
once typescript typescript.json npm_tarballs &
once wheels wheels.txt wheels && wait $! && wait $tarballs
