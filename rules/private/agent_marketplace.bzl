"""`agent_marketplace`: plugins in a folder that hosts add as a marketplace."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action")
load(":agent_plugin.bzl", "AgentPluginInfo", "labels_of", "outputs_of")

visibility("//rules/...")

def _agent_marketplace_impl(ctx):
    return engine_action(
        ctx,
        kind = "agent_marketplace",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "description": ctx.attr.description,
            "name": ctx.label.name,
            "owner": ctx.attr.owner,
            "plugins": labels_of(ctx.attr.plugins),
        },
        file_sets = outputs_of(ctx, ctx.attr.plugins, "", "."),
        mnemonic = "AgentpackMarketplace",
        progress_message = "Building marketplace %{label}",
    )

agent_marketplace = rule(
    implementation = _agent_marketplace_impl,
    doc = """Builds a folder that Claude Code and Codex add as a marketplace, under the target's name.

```starlark
agent_marketplace(
    name = "acme",
    owner = "Acme's platform team",
    plugins = [":team"],
)
```

Users then install `team@acme`. Gemini CLI installs `plugins/team` of the folder. See [Plugins](plugins.md).
""",
    attrs = FINDINGS_ATTRS | {
        "description": attr.string(doc = "What hosts show about the marketplace."),
        "owner": attr.string(doc = "The name of whoever keeps it.", mandatory = True),
        "plugins": attr.label_list(doc = "`agent_plugin` targets, each with a name of its own.", mandatory = True, providers = [AgentPluginInfo]),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
