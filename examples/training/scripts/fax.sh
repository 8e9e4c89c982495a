#!/bin/sh
set -eu
await-window todo.txt
echo "ANSWER: infeasible"
