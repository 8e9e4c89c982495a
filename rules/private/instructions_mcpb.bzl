"""`instructions_mcpb`: instructions on request, for Claude Desktop."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action")
load(":instructions.bzl", "DEFAULT_DOMAINS_ATTR", "INSTRUCTIONS_ATTR", "library_of")

visibility("//rules/...")

def _instructions_mcpb_impl(ctx):
    library = library_of(ctx)
    return engine_action(
        ctx,
        kind = "instructions_mcpb",
        artifact = ctx.actions.declare_file(ctx.label.name + ".mcpb"),
        spec = {
            "author": ctx.attr.author,
            "description": ctx.attr.description,
            "display_name": ctx.attr.display_name,
            "library": library.spec,
            "name": ctx.attr.bundle_name or ctx.label.name,
            "skill_name": ctx.attr.skill_name,
            "version": ctx.attr.version,
        },
        file_sets = library.file_sets,
        mnemonic = "AgentpackInstructionsMcpb",
        progress_message = "Packing %{label}",
    )

instructions_mcpb = rule(
    implementation = _instructions_mcpb_impl,
    doc = """Builds `<name>.mcpb`, a Claude Desktop bundle that delivers instructions when the user asks.

```starlark
instructions_mcpb(
    name = "team_desktop",
    default_domains = ["backend"],
    instructions = [":api_rules"],
)
```

The bundle holds the text and a server for the Node that Desktop ships, with the tools `preview`,
`use`, `status` and `off`. It needs nothing else, so one file serves macOS and Windows. If the skill
`skill_name` is registered on the machine, the server delivers that one's text in place of its own.
""",
    attrs = FINDINGS_ATTRS | {
        "author": attr.string(doc = "The author's name in the manifest. Default: the bundle's name."),
        "bundle_name": attr.string(doc = "The manifest's `name`. Default: the target's name."),
        "default_domains": DEFAULT_DOMAINS_ATTR,
        "description": attr.string(doc = "What Desktop shows about the bundle. Default: a general sentence."),
        "display_name": attr.string(doc = "The name that Desktop shows. Default: the bundle's name."),
        "instructions": INSTRUCTIONS_ATTR,
        "skill_name": attr.string(
            doc = "The registered `instructions_skill` whose text the server follows. Default: the bundle's name, with `-` for each `_`.",
        ),
        "version": attr.string(doc = "The manifest's semantic version.", default = "1.0.0"),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
