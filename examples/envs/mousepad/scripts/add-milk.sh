#!/bin/sh
set -eu
await-window todo.txt
xdotool key ctrl+End type milk
await-change ~/Documents/todo.txt xdotool key ctrl+s
