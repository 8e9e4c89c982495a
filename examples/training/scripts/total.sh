#!/bin/sh
set -eu
await-window receipt.txt
xdotool key ctrl+End type "total $((AGENTPACK_PARAM_APPLES + AGENTPACK_PARAM_PEARS))"
await-change ~/Documents/receipt.txt xdotool key ctrl+s
