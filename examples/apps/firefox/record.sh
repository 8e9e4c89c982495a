#!/bin/sh
# Drives the recording that the solutions and cases are from. From examples/apps/firefox:
#
#   agentpack capture record --executable firefox-esr --home home --argument=--profile \
#     --argument '~/.mozilla/firefox/work' --headless --script record.sh --output /tmp/firefox
set -eu
profile=~/.mozilla/firefox/work

visit() {
    xdotool key ctrl+l
    xdotool type "$1"
    xdotool key Return
    await-window "$2"
}

sh scripts/add-bookmark.sh
checkpoint add-bookmark

xdotool mousemove 130 117 click 3
await-idle
await-change $profile/places.sqlite xdotool key d
checkpoint near-add-bookmark-other-deleted

rewind
sh scripts/add-bookmark.sh https://example.org/tide
checkpoint near-add-bookmark-address

rewind
sh scripts/restore-tabs.sh
checkpoint restore-tabs

# The box below it asks to check the default browser.
xdotool key Tab space
until grep -q checkDefaultBrowser $profile/prefs.js; do await-idle; done
checkpoint near-restore-tabs-other-setting

rewind
await-window Firefox
visit about:addons Add-ons
visit 'about:preferences#privacy' Settings
visit about:license Licenses
sh scripts/restore-tabs.sh
checkpoint right-restore-tabs-browsed
