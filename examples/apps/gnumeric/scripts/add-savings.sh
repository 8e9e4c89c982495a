#!/bin/sh
set -eu
await-window budget
xdotool key ctrl+Home
xdotool key --repeat 6 Down
xdotool type Savings
xdotool key Tab type 200
xdotool key Return
await-change ~/Documents/budget.gnumeric xdotool key ctrl+s
