"""Not implemented yet: `desktop_app`."""

visibility("//rules/...")

desktop_app = None
