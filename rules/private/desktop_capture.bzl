"""A recording of a desktop application."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "file_set", "findings_policy")
load(":desktop_app_info.bzl", "DesktopAppInfo")

visibility("//rules/...")

_FORWARDED = ["allow_secrets", "exclude", "extra_packages", "keep_host_name", "package", "seed_checkpoint", "shareable"]

def _desktop_capture_impl(ctx):
    return [DesktopAppInfo(
        # The engine finds capture.json at any depth, so the files may be another package's.
        file_sets = {"app": file_set(ctx, ctx.files.srcs, "/", ctx.attr.files)},
        policy = findings_policy(ctx),
        private = not ctx.attr.shareable,
        spec = {"recorded": {name: getattr(ctx.attr, name) for name in _FORWARDED}},
    )]

desktop_capture = rule(
    implementation = _desktop_capture_impl,
    doc = """A folder that `agentpack capture record` wrote, as the application of a `desktop_env`.

```starlark
desktop_capture(
    name = "mousepad_capture",
    srcs = glob(["mousepad-capture/**"]),
    exclude = ["Documents/diary.txt"],
)
```

A recording is its maker's private data. Unless it is `shareable`, the actions that read it run
locally and stay out of Bazel's caches. A rule of another project that reads the bundle needs the
tags `no-remote` and `no-cache` itself.
""",
    attrs = FINDINGS_ATTRS | {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "exclude": attr.string_list(doc = "Paths or globs, relative to the home, of files that must not ship; `dconf/<key>` names a setting. A plain path that matches nothing is an error."),
        "extra_packages": attr.string_list(doc = "More packages to install."),
        "files": FILES_ATTR,
        "keep_host_name": attr.bool(doc = "Whether to leave the recorded host name in the seed, for one that is a common word. `user@host` is still replaced."),
        "package": attr.string(doc = "An Ubuntu archive package to install instead of what was recorded, for a recording made on another distribution."),
        "seed_checkpoint": attr.string(doc = "The checkpoint whose files become the seed. The default is the one named `seed`, or else the first."),
        "shareable": attr.bool(doc = "Whether the whole folder may leave this machine. A private key or a token in the seed is then an error."),
        "srcs": attr.label_list(doc = "`capture.json` and the files of `content/`.", allow_files = True),
    },
    provides = [DesktopAppInfo],
)
