#!/bin/sh
set -eu
await-window todo.txt
xdotool key ctrl+Home Down shift+End type 'crème fraîche'
await-change ~/Documents/todo.txt xdotool key ctrl+s
