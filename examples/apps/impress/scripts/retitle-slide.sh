#!/bin/sh
set -eu
await-window review.pptx
# End shows the last slide, Tab selects its title, and F2 edits that.
xdotool key End
await-idle
xdotool key Tab F2
await-idle
xdotool key ctrl+a
await-idle
xdotool type 'Plans for 2026'
await-idle
xdotool key Escape Escape
await-change ~/Documents/review.pptx xdotool key ctrl+s
