"""Not implemented yet: `mcpb_test`."""

visibility("//rules/...")

mcpb_test = None
