#!/bin/sh
set -eu
await-window tides.ini
# The solution lowers the retries. This takes the other way, and lowers the timeout on line 5.
xdotool key ctrl+Home
xdotool key --repeat 4 Down
xdotool key End BackSpace BackSpace type 6
await-change ~/Projects/tides/tides.ini xdotool key ctrl+s
