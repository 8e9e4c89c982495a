"""Not implemented yet: `desktop_task`."""

visibility("//rules/...")

desktop_task = None
