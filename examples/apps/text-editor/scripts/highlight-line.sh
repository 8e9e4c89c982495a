#!/bin/sh
set -eu
await-window sourdough.txt
xdotool key ctrl+comma
await-window Preferences
# The switch of Highlight Current Line
await-change ~/.config/dconf/user xdotool mousemove 865 636 click 1
