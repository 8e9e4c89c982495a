#!/bin/sh
set -eu
await-window Chromium
xdotool key ctrl+shift+b
# Chromium saves its settings up to ten seconds after a change.
until grep -q '"show_on_all_tabs":false' ~/.config/chromium/Default/Preferences; do await-idle; done
