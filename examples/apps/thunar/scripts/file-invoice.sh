#!/bin/sh
set -eu
await-window Downloads
# The files are harbour.jpg, invoice-2291.pdf and timetable.pdf, in this order.
xdotool key Home Right ctrl+x ctrl+l
await-idle
xdotool type "$HOME/Documents/Invoices/2025"
xdotool key Return
await-window 2025
await-change ~/Documents/Invoices/2025/invoice-2291.pdf xdotool key ctrl+v
