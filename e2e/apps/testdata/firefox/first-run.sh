#!/bin/sh
await-window Firefox
until grep -qs didSeeAboutWelcome ~/.config/mozilla/firefox/*/prefs.js; do await-idle; done
