#!/bin/sh
# Harbor's computer-1 always starts this program, and waits for a window with "chromium" in
# its title. It gets an iconified one. Any other caller gets the real browser, if there is one.
case "$*" in
*--user-data-dir=/tmp/computer_1_runtime*) exec xmessage -iconic -title "chromium placeholder" "This window is not part of the task." ;;
esac
exec /usr/bin/chromium.real "$@"
