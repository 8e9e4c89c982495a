#!/bin/sh
set -eu
await-window orders.xlsx
# This key goes to the Name Box. Order SO-2417 is in row 118.
xdotool key ctrl+shift+F5
await-idle
xdotool type F118
xdotool key Return
await-idle
xdotool type 36
xdotool key Return
await-change ~/Documents/orders.xlsx xdotool key ctrl+s
