"""`agent_plugin`: skills, MCP servers and instructions in one folder that hosts install."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set", "label_text")
load(":instructions.bzl", "DEFAULT_DOMAINS_ATTR", "InstructionsInfo", "library_of")
load(":skill_register.bzl", "SkillsInfo")

visibility("//rules/...")

AgentPluginInfo = provider(doc = "Marks a target whose output is a plugin's folder.", fields = {})

def outputs_of(ctx, targets, prefix, path):
    """Returns a file set for each target's one output, at `path`, with the id `prefix` and its index."""
    return {prefix + str(index): file_set(ctx, [], files = {target: path}) for index, target in enumerate(targets)}

def labels_of(targets):
    """Returns the targets' labels, for the engine's messages."""
    return [label_text(target.label) for target in targets]

def _agent_plugin_impl(ctx):
    for server in ctx.attr.servers:
        if len(server[DefaultInfo].files.to_list()) != 1:
            fail("%s: servers: %s is not one .mcpb file; list each bundle by itself" % (label_text(ctx.label), label_text(server.label)))
    library = library_of(ctx)
    return engine_action(
        ctx,
        kind = "agent_plugin",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "allow_secrets": ctx.attr.allow_secrets,
            "author": ctx.attr.author,
            "description": ctx.attr.description,
            "library": library.spec,
            "name": ctx.attr.plugin_name or ctx.label.name.replace("_", "-"),
            "server_config": ctx.attr.server_config,
            "servers": labels_of(ctx.attr.servers),
            "skills": labels_of(ctx.attr.skills),
            "version": ctx.attr.version,
        },
        file_sets = library.file_sets | outputs_of(ctx, ctx.attr.skills, "skill-", ".") | outputs_of(ctx, ctx.attr.servers, "server-", "./"),
        mnemonic = "AgentpackPlugin",
        progress_message = "Building plugin %{label}",
    ) + [AgentPluginInfo()]

agent_plugin = rule(
    implementation = _agent_plugin_impl,
    doc = """Builds one folder that Claude Code, Codex and Gemini CLI install as a plugin.

```starlark
agent_plugin(
    name = "team",
    description = "How we review and release.",
    instructions = [":api_rules"],
    servers = ["//mcp:notes"],
    skills = [":team_skills"],
    version = "1.2.0",
)
```

The folder holds real files only, and its users need no `agentpack`. They ask for the instructions
with `/team:instructions` or `$team:instructions`, which needs Node.js. See [Plugins](plugins.md).
""",
    attrs = FINDINGS_ATTRS | {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "author": attr.string(doc = "The author's name."),
        "default_domains": DEFAULT_DOMAINS_ATTR,
        "description": attr.string(doc = "What hosts show about the plugin."),
        "instructions": attr.label_list(doc = "The `instructions` targets that users can ask for.", providers = [InstructionsInfo]),
        "plugin_name": attr.string(doc = "The name that hosts put before each skill's. Default: the target's name, with `-` for each `_`."),
        "server_config": attr.string_dict(
            doc = "Values for the servers' `user_config`, each by `SERVER.OPTION`, where `SERVER` is the name in the bundle's manifest.",
        ),
        "servers": attr.label_list(doc = "`mcpb_bundle` targets or `.mcpb` files, which are unpacked.", allow_files = [".mcpb"]),
        "skills": attr.label_list(doc = "`skill_bundle` and `skill_set` targets.", providers = [SkillsInfo]),
        "version": attr.string(
            doc = "A semantic version. The content's digest is added to it, so that hosts see each change.",
            default = "1.0.0",
        ),
    },
    provides = [AgentPluginInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
