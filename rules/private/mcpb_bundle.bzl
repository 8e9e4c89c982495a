"""`mcpb_bundle`: a checked, reproducible MCP bundle."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "TOOLCHAIN_TYPE", "engine_action", "file_set", "label_text")
load(":locked_packages.bzl", "LockedPackagesInfo")

visibility("//rules/...")

# Attribute to the dotted name of its field in the manifest.
_FIELDS = {
    "author": "author.name",
    "author_email": "author.email",
    "author_url": "author.url",
    "bundle_name": "name",
    "command": "server.mcp_config.command",
    "description": "description",
    "display_name": "display_name",
    "entry_point": "server.entry_point",
    "homepage": "homepage",
    "icon": "icon",
    "keywords": "keywords",
    "license": "license",
    "long_description": "long_description",
    "manifest_version": "manifest_version",
    "platforms": "compatibility.platforms",
    "runtimes": "compatibility.runtimes",
    "server_args": "server.mcp_config.args",
    "server_env": "server.mcp_config.env",
    "server_type": "server.type",
    "tools_generated": "tools_generated",
}

def _binary_sets(ctx):
    """Returns a file set for each entry of `binaries`."""
    sets = {}
    for target, platform in ctx.attr.binaries.items():
        files = target[DefaultInfo].files.to_list()
        if len(files) != 1 or "binary " + platform in sets:
            fail("%s: binaries needs exactly one file for %s; name one target for it, with one output" % (label_text(ctx.label), platform))
        sets["binary " + platform] = file_set(ctx, files)
    return sets

def _mcpb_bundle_impl(ctx):
    file_sets = _binary_sets(ctx) | {
        "manifest": file_set(ctx, ctx.files.manifest),
        "srcs": file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix, ctx.attr.files),
    }
    if ctx.attr.version_from:
        file_sets["version_from"] = file_set(ctx, ctx.files.version_from)
    packages = ctx.attr.packages[LockedPackagesInfo] if ctx.attr.packages else None
    if packages:
        file_sets["packages"] = file_set(ctx, [packages.folder])
        file_sets["workspace"] = packages.workspace
    return engine_action(
        ctx,
        kind = "mcpb_bundle",
        artifact = ctx.actions.declare_file(ctx.label.name + ".mcpb"),
        spec = {
            "allow_secrets": ctx.attr.allow_secrets,
            "compress": ctx.attr.compress,
            "default_excludes": ctx.attr.default_excludes,
            "exclude": ctx.attr.exclude,
            "executables": ctx.attr.executables,
            "extra_fields": ctx.attr.extra_fields,
            "fields": {field: getattr(ctx.attr, name) for name, field in _FIELDS.items() if getattr(ctx.attr, name)},
            "lock_path": packages.lock_path if packages else "",
            "name": ctx.label.name,
            "prune_dev_dependencies": ctx.attr.prune_dev_dependencies,
            "tools": ctx.attr.tools.items(),
            "user_config": ctx.attr.user_config.items(),
            "version": ctx.attr.version,
        },
        file_sets = file_sets,
        mnemonic = "AgentpackMcpb",
        progress_message = "Packing MCP bundle %{label}",
    )

mcpb_bundle = rule(
    implementation = _mcpb_bundle_impl,
    doc = """Packs an MCP server into `<name>.mcpb`, and checks its manifest, paths, packages and binaries.

```starlark
mcpb_bundle(
    name = "word_count",
    srcs = glob(["word-count/**"]),
    author = "Example Team",
    description = "Counts the words of a text.",
    entry_point = "server.py",
    strip_prefix = "word-count",
    tools = {"count_words": "Count the words of a text"},
    version = "1.0.0",
)
```

The manifest is the `manifest` file, a `manifest.json` at the top of the files, or made from
attributes, of which `version`, `description`, `author` and `entry_point` are needed.
Every file is packed unless `exclude`, `default_excludes` or `prune_dev_dependencies` says
otherwise; the `report` output group names what each left out, and gives the size by package.
Signing is a step after the build: `agentpack mcpb sign --out`.
""",
    attrs = FINDINGS_ATTRS | {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "author": attr.string(doc = "Manifest: the author's name."),
        "author_email": attr.string(doc = "Manifest: the author's email address."),
        "author_url": attr.string(doc = "Manifest: the author's web page."),
        "binaries": attr.label_keyed_string_dict(
            doc = "A program for each platform: its target to a system such as `linux`, or to a platform such as `darwin-arm64`. It ships as `server/PLATFORM/<name>`, and a manifest made from attributes starts it.",
            allow_files = True,
        ),
        "bundle_name": attr.string(doc = "Manifest: `name`. Defaults to the target's name."),
        "command": attr.string(
            doc = "Manifest: the program to start. By default it follows from `server_type`, with the entry point as its first argument.",
        ),
        "compress": attr.bool(doc = "False stores the files uncompressed.", default = True),
        "default_excludes": attr.bool(
            doc = "Leave out what `mcpb pack` does: its built-in patterns, and those of a `.mcpbignore` at the top of the files.",
        ),
        "description": attr.string(doc = "Manifest: one line on what the server does."),
        "display_name": attr.string(doc = "Manifest: the name that hosts show."),
        "entry_point": attr.string(doc = "Manifest: the path of the server's main file in the bundle."),
        "exclude": attr.string_list(doc = "Paths or globs in the bundle to leave out, each with all that is below it."),
        "executables": attr.string_list(
            doc = "Paths or globs in the bundle that get mode 0755. The command, binaries and `#!` scripts get it anyway.",
        ),
        "extra_fields": attr.string(
            doc = "Manifest: any other fields, such as `prompts` or `_meta`, as `json.encode({...})`. Objects are merged with those of the attributes.",
        ),
        "files": FILES_ATTR,
        "homepage": attr.string(doc = "Manifest: the project's web page."),
        "icon": attr.string(doc = "Manifest: the path of a PNG file in the bundle."),
        "keywords": attr.string_list(doc = "Manifest: words to find the bundle by."),
        "license": attr.string(doc = "Manifest: the license's SPDX identifier."),
        "long_description": attr.string(doc = "Manifest: a longer description, in Markdown."),
        "manifest": attr.label(
            doc = "The manifest as a file, packed as `manifest.json`. It cannot be combined with the attributes for its fields, other than `version`.",
            allow_single_file = True,
        ),
        "manifest_version": attr.string(doc = "Manifest: `0.1` to `0.4`. Defaults to the lowest that has every field in use."),
        "packages": attr.label(doc = "The server's packages: an `npm_packages` or a `python_packages`.", providers = [LockedPackagesInfo]),
        "platforms": attr.string_list(doc = "Manifest: which of `darwin`, `linux` and `win32` it runs on. Defaults to all."),
        "prune_dev_dependencies": attr.bool(doc = "Leave out the Node packages that only `devDependencies` lead to."),
        "runtimes": attr.string_dict(doc = "Manifest: `node` or `python` to the versions needed, such as `>=18`."),
        "server_args": attr.string_list(
            doc = "Manifest: the arguments, which may use `${__dirname}` and `${user_config.KEY}`. Without `command`, they follow the entry point.",
        ),
        "server_env": attr.string_dict(doc = "Manifest: the server's environment variables."),
        "server_type": attr.string(
            doc = "Manifest: `node`, `python`, `uv` or `binary`. By default it follows from the entry point's extension.",
        ),
        "srcs": attr.label_list(doc = "The server's files: sources, generated files, folders or executables.", allow_files = True),
        "strip_prefix": STRIP_PREFIX_ATTR,
        "tools": attr.string_dict(doc = "Manifest: each tool's name to its description, in the order shown."),
        "tools_generated": attr.bool(doc = "Manifest: the server may have more tools than `tools` lists."),
        "user_config": attr.string_dict(
            doc = "Manifest: each setting's key to `json.encode({...})` of its `type`, `title`, `description` and other fields, in the order shown.",
        ),
        "version": attr.string(doc = "The bundle's semantic version. It replaces that of a manifest file."),
        "version_from": attr.label(doc = "A `package.json` or `pyproject.toml` whose version the bundle gets, in place of `version`.", allow_single_file = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
