#!/bin/sh
set -eu
await-window minutes
xdotool key ctrl+Home Down shift+End type 'The next meeting is on Thursday in the library.'
await-change ~/Documents/minutes.docx xdotool key ctrl+s
