#!/bin/sh
set -eu
await-window orders.xlsx
# This key goes to the Name Box.
xdotool key ctrl+shift+F5
await-idle
xdotool type G152
xdotool key Return
await-idle
xdotool type Total
xdotool key Tab
xdotool type '=SUM(H2:H151)'
xdotool key Return
await-idle
await-change ~/Documents/orders.xlsx xdotool key ctrl+s
