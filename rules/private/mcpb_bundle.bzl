"""Not implemented yet: `mcpb_bundle`."""

visibility("//rules/...")

mcpb_bundle = None
