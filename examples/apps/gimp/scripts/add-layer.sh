#!/bin/sh
set -eu
await-window house
xdotool key ctrl+shift+n
await-window 'New Layer'
xdotool type "${1:-Trees}"
xdotool key Return
await-no-window 'New Layer'
await-window house
xdotool key ctrl+s
await-window 'Save Image'
await-change ~/Pictures/house.xcf xdotool key Return
