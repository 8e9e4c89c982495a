#!/bin/sh
set -eu
await-window Firefox
# The free end of the bookmarks toolbar has "Add Bookmark" in its menu.
xdotool mousemove 700 117 click 3
await-idle
xdotool key b Return
await-idle
xdotool type Tides
xdotool key Tab
xdotool type "${1:-https://example.org/tides}"
await-change ~/.mozilla/firefox/work/places.sqlite xdotool key Return
