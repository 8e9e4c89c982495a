#!/bin/sh
set -eu
await-window recipes
# This key adds a node after the selected one.
xdotool key ctrl+n
await-window 'Node Properties'
xdotool key ctrl+a type Flatbread
xdotool key Return
await-no-window 'Node Properties'
await-window recipes
await-change ~/Documents/recipes.ctb xdotool key ctrl+s
