#!/bin/sh
# Drives the recording that the solutions and cases are from. From examples/apps/gimp:
#
#   agentpack capture record --desktop-entry gimp --home home --argument '~/Pictures/house.png' \
#     --headless --script record.sh --output /tmp/gimp
set -eu

sh scripts/mirror-house.sh
checkpoint mirror-house

# The layer is flipped with Layer, Transform, which looks the same.
rewind
await-window house
xdotool key alt+l t h
await-idle
await-change ~/Pictures/house.png xdotool key alt+f w
checkpoint right-mirror-house-layer

rewind
await-window house
xdotool key alt+i t v
await-idle
await-change ~/Pictures/house.png xdotool key alt+f w
checkpoint near-mirror-house-upside-down

rewind
sh scripts/add-layer.sh
checkpoint add-layer

rewind
sh scripts/add-layer.sh Tree
checkpoint near-add-layer-misnamed

rewind
sh scripts/more-undo.sh
checkpoint more-undo

# Every page of the dialog is opened, and another dialog is used too.
xdotool key ctrl+shift+n
await-window 'New Layer'
xdotool key Return
await-no-window 'New Layer'
await-window house
xdotool key alt+e p p Return
await-window Preferences
xdotool getactivewindow mousemove --window %1 100 50 click 1
for _ in $(seq 22); do
    xdotool key Down
    await-idle
done
await-change ~/.config/GIMP/2.10/gimprc xdotool key alt+o
checkpoint right-more-undo-browsed
