#!/bin/sh
set -eu
await-window report.odt
xdotool key ctrl+h
await-window 'Find and Replace'
xdotool type 'Harlow Joinery'
xdotool key alt+p
await-idle
xdotool type 'Marlow Woodwork'
xdotool key alt+l
await-idle
xdotool key Escape
await-no-window 'Find and Replace'
await-window report.odt
await-change ~/Documents/report.odt xdotool key ctrl+s
