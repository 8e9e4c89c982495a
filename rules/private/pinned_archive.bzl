"""`pinned_archive`: a tarball or zip from elsewhere, as a folder."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set")

visibility("//rules/...")

def _pinned_archive_impl(ctx):
    return engine_action(
        ctx,
        kind = "pinned_archive",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {"exclude": ctx.attr.exclude, "sha256": ctx.attr.sha256, "strip_prefix": ctx.attr.strip_prefix, "urls": ctx.attr.urls},
        file_sets = {"archives": file_set(ctx, ctx.files.archives, "/")},
        mnemonic = "AgentpackDownload",
        progress_message = "Getting the archive of %{label}",
        network = True,
    )

pinned_archive = rule(
    implementation = _pinned_archive_impl,
    doc = """Gets a tarball or zip by its SHA-256, and unpacks it into a folder that is named as the target.

```starlark
pinned_archive(
    name = "vendor",
    sha256 = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    strip_prefix = "tools-2.1",
    urls = ["https://files.example.com/tools-2.1.tar.gz"],
)

skill_set(
    name = "vendor_skills",
    srcs = [":vendor"],
    strip_prefix = "vendor/skills",
)
```

Any rule takes the folder as it takes one of the package, and its `strip_prefix` may choose a folder within.
The archive is [downloaded and cached](mcpb.md#downloads) as locked packages are. A tarball may be in gzip,
bzip2, xz or zstd, and may unpack to 16 GiB and a million files. A link becomes a copy of what it leads to.
""",
    attrs = FINDINGS_ATTRS | {
        "archives": attr.label_list(doc = "Files, or folders of them, of which one with this digest is used in place of a download.", allow_files = True),
        "exclude": attr.string_list(doc = "Paths or globs, below `strip_prefix`, to leave out."),
        "sha256": attr.string(doc = "The archive's SHA-256, in hex.", mandatory = True),
        "strip_prefix": attr.string(doc = "The folder of the archive to take."),
        "urls": attr.string_list(doc = "`https://` or `http://` addresses, which are tried in turn."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
