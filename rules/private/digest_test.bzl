"""Not implemented yet: `digest_test`."""

visibility("//rules/...")

digest_test = None
