#!/bin/bash
# Mends `xdotool type`, with which Harbor's computer-1 types. GTK ignores the key that it sends
# for a line feed. For a letter outside the keymap it changes the keymap for a moment, and at
# its usual speed a busy application misses that.
if [[ ${1:-} == type ]]; then
  shift
  words=("${@//$'\r\n'/$'\n'}")
  [[ $* != *[![:ascii:]]* ]] || words=(--delay 60 "${words[@]}")
  set -- type "${words[@]//$'\n'/$'\r'}"
fi
exec /usr/bin/xdotool "$@"
