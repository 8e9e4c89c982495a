#!/bin/sh
set -eu
await-window report.odt
# "Next steps" is above the three numbered lines that end the report.
xdotool key ctrl+End Up Up Up ctrl+1
await-idle
await-change ~/Documents/report.odt xdotool key ctrl+s
