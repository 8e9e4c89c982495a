#!/bin/sh
set -eu
await-window Chromium
xdotool key ctrl+l
await-idle
xdotool type chrome://version
xdotool key Return
await-window 'About Version'
await-change ~/.config/chromium/Default/Bookmarks xdotool key ctrl+d
xdotool key Return
