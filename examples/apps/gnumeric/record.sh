#!/bin/sh
# Drives the recording that this package was imported from. From examples/:
#
#   agentpack capture record --desktop-entry gnumeric --home apps/gnumeric/home \
#     --argument '~/Documents/budget.gnumeric' --headless --script apps/gnumeric/record.sh --output /tmp/gnumeric
#   agentpack capture import /tmp/gnumeric //apps/gnumeric --package gnumeric
set -eu

# enter ROW COLUMN TEXT, counting from 1
enter() {
    xdotool key ctrl+Home
    for _ in $(seq 2 "$1"); do xdotool key Down; done
    for _ in $(seq 2 "$2"); do xdotool key Right; done
    xdotool type "$3"
    xdotool key Return
}

start() {
    rewind
    await-window budget
}

finish() {
    await-change ~/Documents/budget.gnumeric xdotool key ctrl+s
    checkpoint "$1"
}

await-window budget
enter 2 2 1025
finish raise-rent

# The right amount, but the total no longer adds up by itself.
start
enter 2 2 1025
enter 5 2 1420
finish near-raise-rent

start
enter 7 1 Savings
enter 7 2 200
finish add-savings

start
enter 7 1 Savings
enter 7 2 20
finish near-add-savings
