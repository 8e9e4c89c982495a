#!/bin/sh
set -eu
await-window review.pptx
xdotool key Next Next Next
await-idle
# Slide > Delete Slide
xdotool key alt+l
await-idle
xdotool key d
await-idle
await-change ~/Documents/review.pptx xdotool key ctrl+s
