#!/bin/sh
set -eu
await-window tides.ini
# The forecast's timeout is on line 10.
xdotool key ctrl+Home
xdotool key --repeat 9 Down
xdotool key End BackSpace BackSpace type 45
await-change ~/Projects/tides/tides.ini xdotool key ctrl+s
