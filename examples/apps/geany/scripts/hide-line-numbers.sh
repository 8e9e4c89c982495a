#!/bin/sh
set -eu
await-window tides.ini
# View > Show Line Numbers
xdotool key alt+v
await-idle
xdotool key l
await-idle
await-change ~/.config/geany/geany.conf xdotool key ctrl+q
