# shellcheck shell=sh
# This runs under libfaketime, with the offset and then the command as its arguments.
# Version 0.9.10 shifts a sleep until a monotonic time, such as Python's time.sleep, by the starts of its two
# clocks, and the sleep fails. It keeps those starts in shared memory, where this makes both shifts 0.
memory=/dev/shm${FAKETIME_SHARED#* }
if [ -f "$memory" ] && [ "$(wc -c <"$memory")" -eq 8 ]; then
  for bits in 0 8 16 24 32 40 48 56; do
    printf '%b' "\\0$(printf %o $((-($1) >> bits & 255)))"
  done | cat - /dev/zero 2>/dev/null | dd of="$memory" bs=1 seek=16 count=64 conv=notrunc 2>/dev/null
fi
shift
exec "$@"
