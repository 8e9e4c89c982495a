#!/bin/sh
set -eu

# xdotool types a letter that the keyboard lacks by remapping a key for a moment, which a
# busy application can miss. GTK takes the letter's code after Ctrl+Shift+U at any speed.
type_code() {
    xdotool key ctrl+shift+u type "$1 "
}

await-window todo.txt
xdotool key ctrl+Home Down shift+End type cr
type_code e8
xdotool type 'me fra'
type_code ee
xdotool type che
await-change ~/Documents/todo.txt xdotool key ctrl+s
