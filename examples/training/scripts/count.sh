#!/bin/sh
set -eu
await-window todo.txt
echo "ANSWER: $(wc -l < ~/Documents/todo.txt)"
