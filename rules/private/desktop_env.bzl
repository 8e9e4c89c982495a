"""Not implemented yet: `desktop_env`."""

visibility("//rules/...")

desktop_env = None
