"""Not implemented yet: `instructions_mcpb`."""

visibility("//rules/...")

instructions_mcpb = None
