#!/bin/sh
set -eu
await-window
xdotool type 'cd ~/Documents && tar czf reports.tar.gz reports'
await-change ~/Documents/reports.tar.gz xdotool key Return
