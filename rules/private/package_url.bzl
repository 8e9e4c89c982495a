"""Where the computer downloads a `.deb` file."""

load(":action.bzl", "file_set", "label_text")

visibility("//rules/...")

PackageUrlInfo = provider(
    doc = "A `.deb` file's address, for the `package_url` of a `desktop_env`.",
    fields = {
        "deb": "The local copy of the file, as a file set that may be empty.",
        "spec": "The attributes, as the engine reads them.",
    },
)

def _package_url_impl(ctx):
    return [PackageUrlInfo(
        deb = file_set(ctx, ctx.files.deb),
        spec = {
            "architecture": ctx.attr.architecture,
            "depends": ctx.attr.depends,
            "label": label_text(ctx.label),
            "replace_depends": ctx.attr.replace_depends,
            "sha256": ctx.attr.sha256,
            "url": ctx.attr.url,
        },
    )]

package_url = rule(
    implementation = _package_url_impl,
    doc = """Where the computer downloads an application that no apt repository has.

```starlark
package_url(
    name = "sketch_deb",
    deb = "sketch_2.0_amd64.deb",
    url = "https://files.example.com/sketch_2.0_amd64.deb",
)
```

The build downloads nothing, and the bundle does not hold the package. A recorded capture knows
its file, so `url` is enough. A `desktop_app` also needs `deb`, or `sha256`, `architecture` and `depends`.
""",
    attrs = {
        "architecture": attr.string(doc = "The file's architecture: `amd64`, `arm64` or `all`."),
        "deb": attr.label(doc = "A copy of the file, to read its SHA-256, architecture and dependencies from.", allow_single_file = True),
        "depends": attr.string_list(doc = "The relations of its Depends and Pre-Depends, such as `libgtk-3-0t64 (>= 3.24) | libgtk-3-0`. agentenv installs the first alternative of each."),
        "replace_depends": attr.string_dict(
            doc = "A package that the file depends on, to the package to install in its place, or to `\"\"` for none. The file is repacked with these dependencies once its SHA-256 has been checked.",
        ),
        "sha256": attr.string(doc = "The file's SHA-256, in hex. A download that has another is refused."),
        "url": attr.string(doc = "An `http://` or `https://` address, without a user name or password. It ships in the bundle.", mandatory = True),
    },
    provides = [PackageUrlInfo],
)
