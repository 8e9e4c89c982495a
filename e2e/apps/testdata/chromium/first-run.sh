#!/bin/sh
await-window Chromium
until grep -qs exit_type ~/.config/chromium/Default/Preferences; do await-idle; done
