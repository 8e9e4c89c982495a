"""Not implemented yet: `apt_source`."""

visibility("//rules/...")

apt_source = None
