#!/bin/sh
set -eu
await-window Firefox
xdotool key ctrl+l
xdotool type 'about:preferences#home'
xdotool key Return
await-window Settings
# The access key only selects the box "Open previous windows and tabs".
xdotool key alt+shift+s space
until grep -q browser.startup.page ~/.mozilla/firefox/work/prefs.js; do await-idle; done
