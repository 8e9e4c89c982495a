#!/bin/sh
set -eu
await-window 'Meeting room'
xdotool type Friday
xdotool key Tab
xdotool type Design
await-change ~/Services/rooms/bookings.json xdotool key Return
