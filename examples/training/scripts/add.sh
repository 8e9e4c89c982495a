#!/bin/sh
set -eu
await-window todo.txt
xdotool key ctrl+End type "$AGENTPACK_PARAM_ITEM"
await-change ~/Documents/todo.txt xdotool key ctrl+s
