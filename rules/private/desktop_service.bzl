"""A local site that runs beside an environment's applications."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "file_set", "findings_policy")

visibility("//rules/...")

DesktopServiceInfo = provider(
    doc = "A local site, from `desktop_service`.",
    fields = {
        "spec": "The service's attributes, as the engine reads them.",
        "srcs": "The file set of its program.",
        "state": "The file set of the state that it starts with.",
    },
)

def _desktop_service_impl(ctx):
    spec = {name: getattr(ctx.attr, name) for name in ["allow_secrets", "command", "packages", "port"]}
    return [DesktopServiceInfo(
        spec = dict(spec, name = ctx.label.name, policy = findings_policy(ctx)),
        srcs = file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix),
        state = file_set(ctx, ctx.files.state, ctx.attr.state_strip_prefix),
    )]

desktop_service = rule(
    implementation = _desktop_service_impl,
    doc = """A [local site](training-sets.md#local-sites) for the `services` of a `desktop_env`. Its state is graded as `~/Services/<name>`.

```starlark
desktop_service(
    name = "rooms",
    srcs = ["server.py"],
    command = ["python3", "server.py"],
    packages = ["python3"],
    port = 8310,
    state = ["state/bookings.json"],
    state_strip_prefix = "state",
)
```
""",
    attrs = FINDINGS_ATTRS | {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "command": attr.string_list(
            doc = "The program and its arguments, as for `desktop_app`. It starts in the folder of `srcs`, with `$PORT`, and with its state's folder as `$STATE`.",
            mandatory = True,
        ),
        "packages": attr.string_list(doc = "The Debian packages that it needs, each as `name` or `name=version`."),
        "port": attr.int(doc = "The port of 127.0.0.1 on which it listens, from 1024 up.", mandatory = True),
        "srcs": attr.label_list(doc = "Its program and pages, which are not graded, and which it must not change.", allow_files = True),
        "state": attr.label_list(doc = "The files that its state starts with.", allow_files = True),
        "state_strip_prefix": attr.string(doc = "As `strip_prefix`, for `state`."),
        "strip_prefix": STRIP_PREFIX_ATTR,
    },
    provides = [DesktopServiceInfo],
)
