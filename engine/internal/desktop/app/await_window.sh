# shellcheck shell=sh
# Waits until the taskbar has a window of the class $1. Whoever started the launch limits the time.
await_window() {
  printf 'Waiting for a window of the class "%s", of other_apps, before the next application starts.\n' "$1" >&2
  until xprop -root _NET_CLIENT_LIST | grep -o '0x[0-9a-f]*' | while read -r window; do
    xprop -id "$window" WM_CLASS _NET_WM_STATE _NET_WM_WINDOW_TYPE 2>/dev/null | tr -d '\n'
    echo
  done | grep -v -e _STATE_SKIP_TASKBAR -e _TYPE_SPLASH | grep -qF ", \"$1\""; do
    sleep 0.2
  done
}
