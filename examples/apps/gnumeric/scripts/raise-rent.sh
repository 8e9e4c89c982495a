#!/bin/sh
set -eu
await-window budget
xdotool key ctrl+Home Down Right type 1025
xdotool key Return
await-change ~/Documents/budget.gnumeric xdotool key ctrl+s
