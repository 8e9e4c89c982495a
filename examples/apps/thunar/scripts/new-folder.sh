#!/bin/sh
set -eu
await-window Downloads
xdotool key ctrl+l
await-idle
xdotool type "$HOME/Documents/Invoices"
xdotool key Return
await-window Invoices
xdotool key ctrl+shift+n
await-window 'New Folder'
xdotool key ctrl+a type 2026
await-change ~/Documents/Invoices/2026 xdotool key Return
