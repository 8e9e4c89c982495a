#!/bin/sh
set -eu
await-window
xdotool type 'cd ~/Documents && sort -u -o guests.txt guests.txt'
await-change ~/Documents/guests.txt xdotool key Return
