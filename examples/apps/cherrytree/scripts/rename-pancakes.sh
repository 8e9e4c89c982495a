#!/bin/sh
set -eu
await-window recipes
# The first node, Pancakes, is selected at the start.
xdotool key F2
await-window 'Node Properties'
xdotool key ctrl+a type Crepes
xdotool key Return
await-no-window 'Node Properties'
await-window recipes
await-change ~/Documents/recipes.ctb xdotool key ctrl+s
