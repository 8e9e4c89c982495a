"""Not implemented yet: `instructions`."""

visibility("//rules/...")

instructions = None
