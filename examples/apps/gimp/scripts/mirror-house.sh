#!/bin/sh
set -eu
await-window house
# Image, Transform, Flip Horizontally. Then File, Overwrite.
xdotool key alt+i t h
await-idle
await-change ~/Pictures/house.png xdotool key alt+f w
