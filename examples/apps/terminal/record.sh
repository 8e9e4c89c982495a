#!/bin/sh
# Drives the recording that the solutions and cases are from. From examples/apps/terminal:
#
#   agentpack capture record --executable xterm --home home --headless --script record.sh --output /tmp/terminal
set -eu

# run CHECKPOINT FILE COMMAND
run() {
    await-window
    xdotool type "cd ~/Documents && $3"
    await-change ~/Documents/"$2" xdotool key Return
    checkpoint "$1"
    rewind
}

run pack-reports reports.tar.gz 'tar czf reports.tar.gz reports'
run right-pack-reports-listed reports.tar.gz 'tar c reports/notes.txt reports/s*.csv reports/f*.csv | gzip -9 >reports.tar.gz'
run near-pack-reports-no-notes reports.tar.gz 'tar czf reports.tar.gz reports/*.csv'
run near-pack-reports-not-compressed reports.tar.gz 'tar cf reports.tar.gz reports'
run sort-guests guests.txt 'sort -u -o guests.txt guests.txt'
run near-sort-guests-twice guests.txt 'sort -o guests.txt guests.txt'
run near-sort-guests-emptied guests.txt 'sort -u guests.txt >guests.txt'
