"""A test that pins an artifact's digest."""

load(":action.bzl", "TOOLCHAIN_TYPE", "label_text")
load(":launcher.bzl", "engine_launcher")

visibility("//rules/...")

def _digest_test_impl(ctx):
    if bool(ctx.attr.digest) == bool(ctx.attr.lockfile):
        fail("%s: set exactly one of `digest` and `lockfile`" % label_text(ctx.label))
    pin = ["--check", ctx.file.lockfile] if ctx.attr.lockfile else ["--expect", ctx.attr.digest]
    return engine_launcher(ctx, ["digest", ctx.file.target, "--label", label_text(ctx.attr.target.label)] + pin)

digest_test = rule(
    implementation = _digest_test_impl,
    doc = """Fails when a bundle, skill or archive does not have its pinned digest.

It hashes the artifact itself, so it also proves what a remote cache returned.
`agentpack build --check` does the same without Bazel, from the same lock file.

```starlark
digest_test(
    name = "mousepad_digest_test",
    lockfile = "//:agentpack.lock",
    target = ":mousepad",
)
```
""",
    attrs = {
        "digest": attr.string(doc = "The digest, as `sha256:<hex>`. Set this or `lockfile`."),
        "lockfile": attr.label(
            doc = "A file written by `agentpack build --check LOCKFILE --update`. Set this or `digest`.",
            allow_single_file = True,
        ),
        "target": attr.label(doc = "The target that makes the artifact.", allow_single_file = True, mandatory = True),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
