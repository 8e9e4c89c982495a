#!/bin/sh
set -eu
await-window orders.xlsx
xdotool key ctrl+shift+F5
await-idle
xdotool type A1:H1
xdotool key Return
await-idle
xdotool key ctrl+b
await-idle
await-change ~/Documents/orders.xlsx xdotool key ctrl+s
