#!/bin/sh
set -eu
await-window regatta.svg
# A click beside the page gives the canvas the keyboard.
xdotool mousemove 200 400 click 1
await-idle
# Shift+Tab selects the objects in turn, from the top down. The cloud is on top.
xdotool key shift+Tab Delete
await-change ~/Pictures/regatta.svg xdotool key ctrl+s
