#!/bin/sh
# Drives the recording that this package was imported from. From examples/:
#
#   agentpack capture record --desktop-entry abiword --home apps/abiword/home \
#     --argument '~/Documents/minutes.docx' --headless --script apps/abiword/record.sh --output /tmp/abiword
#   agentpack capture import /tmp/abiword //apps/abiword --package abiword
set -eu

# go_to LINE, counting from 1
go_to() {
    xdotool key ctrl+Home
    for _ in $(seq 2 "$1"); do xdotool key Down; done
}

retype_line() {
    go_to "$1"
    xdotool key shift+End type "$2"
}

delete_line() {
    go_to "$1"
    xdotool key shift+End BackSpace BackSpace
}

start() {
    rewind
    await-window minutes
}

finish() {
    await-change ~/Documents/minutes.docx xdotool key ctrl+s
    checkpoint "$1"
}

await-window minutes
retype_line 2 'The next meeting is on Thursday in the library.'
finish move-meeting

# The right day, but the place is lost.
start
retype_line 2 'The next meeting is on Thursday.'
finish near-move-meeting

start
delete_line 3
finish drop-plant-sale

# The paragraph before it goes too.
start
delete_line 3
delete_line 2
finish near-drop-plant-sale
