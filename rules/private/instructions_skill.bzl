"""Not implemented yet: `instructions_skill`."""

visibility("//rules/...")

instructions_skill = None
