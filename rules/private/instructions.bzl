"""`instructions`: Markdown for agents, and when it applies."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "file_set")

visibility("//rules/...")

InstructionsInfo = provider(
    doc = "Markdown files for `instructions_skill`, `instructions_mcpb` and `agent_plugin`.",
    fields = {
        "attributes": "A struct that says when the files are delivered.",
        "files": "The files, by their path in the repository.",
    },
)

def _instructions_impl(ctx):
    return [
        DefaultInfo(files = depset(ctx.files.srcs, transitive = [target[DefaultInfo].files for target in ctx.attr.files.keys()])),
        InstructionsInfo(
            attributes = struct(
                allow_secrets = ctx.attr.allow_secrets,
                core = ctx.attr.core,
                domains = ctx.attr.domains,
                hosts = ctx.attr.hosts,
                project = ctx.attr.project,
                project_marker = ctx.attr.project_marker,
            ),
            files = file_set(ctx, ctx.files.srcs, "/", ctx.attr.files),
        ),
    ]

instructions = rule(
    implementation = _instructions_impl,
    doc = """Declares Markdown that a person can pull into a conversation.

```starlark
instructions(
    name = "api_rules",
    srcs = ["AGENTS.md"],
    domains = ["backend"],
    project = "services/api",
)
```

Each file is one item, known by its path in the repository; the paths in `files` and
`allow_secrets` are such paths too. Selected items are joined in path order. The target is checked
when an `instructions_skill`, `instructions_mcpb` or `agent_plugin` that lists it is built.
""",
    attrs = {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "core": attr.bool(doc = "Make the files part of every selection."),
        "domains": attr.string_list(
            doc = "Names that select the files, made of ASCII letters, digits and `-_./`. Needed unless `core` is set.",
        ),
        "files": FILES_ATTR,
        "hosts": attr.string_list(doc = "Which of `codex`, `claude-code`, `claude-desktop` and `gemini-cli` get the files. Default: all."),
        "project": attr.string(
            doc = "A folder, relative to the workspace. The files apply only when the working directory is inside it, in any checkout, and never on Claude Desktop.",
        ),
        "project_marker": attr.string(
            doc = "A file, relative to the workspace, that tells its checkouts from other repositories. Default: any Bazel workspace counts.",
        ),
        "srcs": attr.label_list(doc = "Markdown files, of any package.", allow_files = True),
    },
    provides = [InstructionsInfo],
)

INSTRUCTIONS_ATTR = attr.label_list(
    doc = "The `instructions` targets that make up the library.",
    mandatory = True,
    providers = [InstructionsInfo],
)

DEFAULT_DOMAINS_ATTR = attr.string_list(
    doc = "The domains of a request that names none; `all` is every domain. Default: none, which leaves the `core` items.",
)

def library_of(ctx):
    """Describes the library of a rule that has INSTRUCTIONS_ATTR and DEFAULT_DOMAINS_ATTR.

    Args:
      ctx: The rule context.

    Returns:
      A struct of `spec` and `file_sets`, for `engine_action`.
    """
    infos = [target[InstructionsInfo] for target in ctx.attr.instructions]
    return struct(
        spec = {"default_domains": ctx.attr.default_domains, "targets": [info.attributes for info in infos]},
        file_sets = {str(index): info.files for index, info in enumerate(infos)},
    )
