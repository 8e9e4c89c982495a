#!/bin/sh
set -eu
case $AGENTPACK_TASK in
drop-eggs)
  await-window todo.txt
  xdotool key ctrl+Home shift+Down Delete
  await-change ~/Documents/todo.txt xdotool key ctrl+s
  ;;
sign-letter)
  await-window letter.txt
  xdotool key ctrl+End type Ada
  await-change ~/Documents/letter.txt xdotool key ctrl+s
  ;;
esac
