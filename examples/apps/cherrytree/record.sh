#!/bin/sh
# Drives the recording that this package was imported from. From examples/:
#
#   agentpack capture record --desktop-entry cherrytree --home apps/cherrytree/home \
#     --argument '~/Documents/recipes.ctb' --headless --script apps/cherrytree/record.sh --output /tmp/cherrytree
#   agentpack capture import /tmp/cherrytree //apps/cherrytree --package cherrytree
set -eu

# name_node KEY NAME: ctrl+n adds a node, and F2 renames the selected one.
name_node() {
    xdotool key "$1"
    await-window 'Node Properties'
    xdotool key ctrl+a type "$2"
    xdotool key Return
    await-no-window 'Node Properties'
    await-window recipes
}

start() {
    rewind
    await-window recipes
}

finish() {
    await-change ~/Documents/recipes.ctb xdotool key ctrl+s
    checkpoint "$1"
}

# The first node, Pancakes, is selected at the start.
await-window recipes
name_node F2 Crepes
finish rename-pancakes

# A new node has the name, and Pancakes stays.
start
name_node ctrl+n Crepes
finish near-rename-pancakes

start
name_node ctrl+n Flatbread
finish add-flatbread

# The name is there, but a recipe was renamed for it.
start
name_node F2 Flatbread
finish near-add-flatbread
