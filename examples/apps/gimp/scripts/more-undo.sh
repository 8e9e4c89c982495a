#!/bin/sh
set -eu
await-window house
# Preferences is the second entry of the Edit menu with the letter P.
xdotool key alt+e p p Return
await-window Preferences
xdotool key alt+u type 20
xdotool key Tab
await-change ~/.config/GIMP/2.10/gimprc xdotool key alt+o
