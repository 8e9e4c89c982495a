"""`external_plugin`: somebody else's plugin, for a marketplace."""

load(":action.bzl", "label_text")

visibility("//rules/...")

ExternalPluginInfo = provider(
    doc = "A plugin in a Git repository, for the `plugins` of an `agent_marketplace`.",
    fields = {"spec": "The attributes, as the engine reads them."},
)

def _external_plugin_impl(ctx):
    return [ExternalPluginInfo(spec = {
        "commit": ctx.attr.commit,
        "description": ctx.attr.description,
        "label": label_text(ctx.label),
        "name": ctx.attr.plugin_name or ctx.label.name.replace("_", "-"),
        "path": ctx.attr.path,
        "repository": ctx.attr.repository,
    })]

external_plugin = rule(
    implementation = _external_plugin_impl,
    doc = """Names a plugin by its repository and commit, for an `agent_marketplace`.

```starlark
external_plugin(
    name = "linters",
    commit = "3f2a9c41d07e5b8a6c1d9e0f4b7a2c5d8e1f0a3b",
    path = "plugins/linters",
    repository = "https://git.example.com/tools.git",
)
```

Hosts clone it themselves, so the build neither gets nor checks it. To do both, give a `pinned_archive` to an `agent_plugin`.
""",
    attrs = {
        "commit": attr.string(doc = "The commit's 40 hex digits. A branch or a tag is an error, since it can move.", mandatory = True),
        "description": attr.string(doc = "What hosts show about the plugin."),
        "path": attr.string(doc = "The plugin's folder in the repository. Default: its top."),
        "plugin_name": attr.string(doc = "The name in the plugin's manifest. Default: the target's name, with `-` for each `_`."),
        "repository": attr.string(doc = "The repository's address, without a password.", mandatory = True),
    },
    provides = [ExternalPluginInfo],
)
