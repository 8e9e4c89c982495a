"""A vendor's apt repository."""

load(":action.bzl", "file_set", "label_text")

visibility("//rules/...")

AptSourceInfo = provider(
    doc = "An apt repository, for the `sources` of a `desktop_app`.",
    fields = {
        "key": "The signing key, as a file set.",
        "spec": "The repository's attributes, as the engine reads them.",
    },
)

def _apt_source_impl(ctx):
    return [AptSourceInfo(
        key = file_set(ctx, ctx.files.key),
        spec = {
            "components": ctx.attr.components,
            "label": label_text(ctx.label),
            "release": ctx.attr.release,
            "suite": ctx.attr.suite,
            "uri": ctx.attr.uri,
        },
    )]

apt_source = rule(
    implementation = _apt_source_impl,
    doc = """A vendor's apt repository, from which a `desktop_app` is installed.

```starlark
apt_source(
    name = "vendor",
    components = ["main"],
    key = "vendor.asc",
    release = "stable",
    suite = "stable",
    uri = "https://packages.example.com/apt",
)
```

Sources with one URI and suite are merged, and must have the same key.
""",
    attrs = {
        "components": attr.string_list(doc = "The components, such as `main`. A flat repository has none."),
        "key": attr.label(
            doc = "The repository's public OpenPGP key, binary or armored. It ships in the bundle.",
            allow_single_file = True,
            mandatory = True,
        ),
        "release": attr.string(
            doc = "The `Suite`, or else the `Codename`, of the repository's Release file. With it apt is asked for `<package>/<release>`, so that a higher version in the Ubuntu archive does not win.",
        ),
        "suite": attr.string(doc = "The suite of the sources entry. A flat repository's ends in `/`, as in `./`.", mandatory = True),
        "uri": attr.string(doc = "An `http://` or `https://` address, without a user name or password.", mandatory = True),
    },
    provides = [AptSourceInfo],
)
