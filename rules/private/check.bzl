"""Not implemented yet: `check`."""

visibility("//rules/...")

check = None
