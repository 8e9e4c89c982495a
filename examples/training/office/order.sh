#!/bin/sh
set -eu
await-window stock.ods
# This key goes to the Name Box. The hinges are in row 3.
xdotool key ctrl+shift+F5
await-idle
xdotool type C3
xdotool key Return
await-idle
xdotool type 40
xdotool key Return
await-change ~/Documents/stock.ods xdotool key ctrl+s

await-window order.odt
xdotool key ctrl+End
await-idle
xdotool key Return
xdotool type '40 hinges'
await-idle
await-change ~/Documents/order.odt xdotool key ctrl+s
