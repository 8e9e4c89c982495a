"""Not implemented yet: `desktop_capture`."""

visibility("//rules/...")

desktop_capture = None
