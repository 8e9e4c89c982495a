"""`agent_marketplace`: plugins in a folder that hosts add as a marketplace."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action")
load(":agent_plugin.bzl", "AgentPluginInfo", "labels_of", "outputs_of")
load(":external_plugin.bzl", "ExternalPluginInfo")

visibility("//rules/...")

def _agent_marketplace_impl(ctx):
    built = [plugin for plugin in ctx.attr.plugins if AgentPluginInfo in plugin]
    return engine_action(
        ctx,
        kind = "agent_marketplace",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "description": ctx.attr.description,
            "external": [plugin[ExternalPluginInfo].spec for plugin in ctx.attr.plugins if ExternalPluginInfo in plugin],
            "name": ctx.label.name,
            "owner": ctx.attr.owner,
            "plugins": labels_of(built),
        },
        file_sets = outputs_of(ctx, built, "", "."),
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

Users then install `team@acme`. Gemini CLI installs `plugins/team` of the folder. See [Plugins](skills.md#marketplaces).
""",
    attrs = FINDINGS_ATTRS | {
        "description": attr.string(doc = "What hosts show about the marketplace."),
        "owner": attr.string(doc = "The name of whoever keeps it.", mandatory = True),
        "plugins": attr.label_list(
            doc = "`agent_plugin` and `external_plugin` targets, each with a name of its own.",
            mandatory = True,
            providers = [[AgentPluginInfo], [ExternalPluginInfo]],
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
