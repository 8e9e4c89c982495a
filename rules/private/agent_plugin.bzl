"""`agent_plugin`: one folder that Claude Code, Codex and Gemini CLI install."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "TOOLCHAIN_TYPE", "engine_action", "file_set", "label_text")
load(":instructions.bzl", "DEFAULT_DOMAINS_ATTR", "InstructionsInfo", "library_of")
load(":skill_register.bzl", "ALLOW_MISSING_LINKS_ATTR", "SkillsInfo")

visibility("//rules/...")

AgentPluginInfo = provider(doc = "Marks a target whose output is a plugin's folder.", fields = {})

def outputs_of(ctx, targets, prefix, path):
    """Returns a file set for each target's one output, at `path`, with the id `prefix` and its index."""
    return {prefix + str(index): file_set(ctx, [], files = {target: path}) for index, target in enumerate(targets)}

def labels_of(targets):
    """Returns the targets' labels, for the engine's messages."""
    return [label_text(target.label) for target in targets]

# The engine gets these attributes as they are.
_PLAIN_ATTRS = {
    "allow_missing_links": ALLOW_MISSING_LINKS_ATTR,
    "allow_secrets": ALLOW_SECRETS_ATTR,
    "author": attr.string(doc = "The author's name."),
    "description": attr.string(doc = "What hosts show about the plugin."),
    "homepage": attr.string(doc = "The address of its documentation."),
    "hooks": attr.string_dict(doc = "More hooks: an event, such as `SessionStart`, to `json.encode` of its list as `hooks.json` has it."),
    "keywords": attr.string_list(doc = "Words by which users find it."),
    "license": attr.string(doc = "Its licence, such as `MIT`."),
    "lsp_servers": attr.string_dict(doc = "Language servers, for Claude Code: a name to `json.encode` of its entry."),
    "manifests": attr.string_dict(
        doc = "`claude-code`, `codex` or `gemini-cli`, to `json.encode` of fields to lay over that host's manifest, such as Codex's `interface`. `None` removes a field.",
    ),
    "mcp_servers": attr.string_dict(doc = "Remote servers, and those that a command such as `npx` starts: a name to `json.encode` of its entry as `.mcp.json` has it."),
    "repository": attr.string(doc = "The address of its source."),
    "server_config": attr.string_dict(
        doc = "Values for options of `servers`, in place of asking the user, each by `SERVER.OPTION`, where `SERVER` is the name in the bundle's manifest. A sensitive option is an error.",
    ),
    "user_config": attr.string_dict(doc = "Options that Claude Code asks for: a key to `json.encode` of its `type`, `title`, `description` and so on."),
    "version": attr.string(
        doc = "A semantic version. Default: the manifest's, or `1.0.0`. The content's digest is added to it, so that hosts see each change.",
    ),
}

def _agent_plugin_impl(ctx):
    for server in ctx.attr.servers:
        if len(server[DefaultInfo].files.to_list()) != 1:
            fail("%s: servers: %s is not one .mcpb file; list each bundle by itself" % (label_text(ctx.label), label_text(server.label)))
    library = library_of(ctx)
    return engine_action(
        ctx,
        kind = "agent_plugin",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {name: getattr(ctx.attr, name) for name in _PLAIN_ATTRS} | {
            "default_name": ctx.label.name.replace("_", "-"),
            "library": library.spec,
            "name": ctx.attr.plugin_name,
            "servers": labels_of(ctx.attr.servers),
            "skills": labels_of(ctx.attr.skills),
        },
        file_sets = library.file_sets | outputs_of(ctx, ctx.attr.skills, "skill-", ".") | outputs_of(ctx, ctx.attr.servers, "server-", "./") | {
            "agents": file_set(ctx, [], files = {target: "agents/" for target in ctx.attr.agents}),
            "commands": file_set(ctx, [], files = {target: "commands/" for target in ctx.attr.commands}),
            "srcs": file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix, ctx.attr.files),
        },
        mnemonic = "AgentpackPlugin",
        progress_message = "Building plugin %{label}",
    ) + [AgentPluginInfo()]

agent_plugin = rule(
    implementation = _agent_plugin_impl,
    doc = """Builds one folder that Claude Code, Codex and Gemini CLI install as a plugin.

```starlark
agent_plugin(
    name = "team",
    srcs = glob(["team/**"]),
    instructions = [":api_rules"],
    servers = ["//mcp:notes"],
    strip_prefix = "team",
)
```

`srcs` is a plugin's folder as people write it, for Claude Code or Codex. The other attributes add to it or
overrule its manifest, and can make a plugin without one. The output holds real files only, and its users need
no `agentpack`. The report says what each host lacks. See [Plugins](skills.md#plugins).
""",
    attrs = FINDINGS_ATTRS | _PLAIN_ATTRS | {
        "agents": attr.label_list(doc = "More subagents, each a Markdown file.", allow_files = [".md"]),
        "commands": attr.label_list(doc = "More commands, each a Markdown file.", allow_files = [".md"]),
        "default_domains": DEFAULT_DOMAINS_ATTR,
        "files": FILES_ATTR,
        "instructions": attr.label_list(doc = "The `instructions` targets that users can ask for.", providers = [InstructionsInfo]),
        "plugin_name": attr.string(doc = "The name that hosts put before each skill's. Default: the manifest's, or the target's name with `-` for each `_`."),
        "servers": attr.label_list(doc = "`mcpb_bundle` targets or `.mcpb` files, which are unpacked.", allow_files = [".mcpb"]),
        "skills": attr.label_list(doc = "`skill_bundle` and `skill_set` targets.", providers = [SkillsInfo]),
        "srcs": attr.label_list(doc = "The files of a plugin's folder.", allow_files = True),
        "strip_prefix": STRIP_PREFIX_ATTR,
    },
    provides = [AgentPluginInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
