"""Not implemented yet: `skill_bundle`."""

visibility("//rules/...")

skill_bundle = None
