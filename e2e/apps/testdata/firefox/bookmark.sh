#!/bin/sh
set -eu
await-window Firefox
xdotool key ctrl+t
await-idle
xdotool type about:license
xdotool key Return
await-window Licenses
await-change ~/.config/mozilla/firefox/*.default-esr/places.sqlite xdotool key ctrl+d
xdotool key Return
