#!/bin/sh
# Starts the build for this machine's CPU, which a manifest has no way to choose.
case $(uname -m) in
  arm64 | aarch64) cpu=arm64 ;;
  *) cpu=x64 ;;
esac
program="${0%/*}-$cpu/${0##*/}"
# Some hosts drop the modes of files when they install a bundle.
[ -x "$program" ] || chmod +x "$program"
exec "$program" "$@"
