#!/bin/sh
set -eu
await-window minutes
xdotool key ctrl+Home Down Down shift+End BackSpace BackSpace
await-change ~/Documents/minutes.docx xdotool key ctrl+s
