"""`mcpb_test`: starts a bundle's server as a host would."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE")
load(":launcher.bzl", "engine_launcher")

visibility("//rules/...")

def _mcpb_test_impl(ctx):
    settings = ["--user-config=%s=%s" % setting for setting in ctx.attr.user_config.items()]
    policy = ["--allow=" + name for name in ctx.attr.allow] + (["--fail-on-warning"] if ctx.attr.fail_on_warning else [])

    # Like a host, the test finds node, python3 and uv on the user's PATH.
    return engine_launcher(ctx, ["mcpb", "check", ctx.file.bundle, "--skip-other-platforms"] + settings + policy, inherited_environment = ["PATH"])

mcpb_test = rule(
    implementation = _mcpb_test_impl,
    doc = """Unpacks a bundle, starts its server as a host would, and compares its tools and prompts with the manifest.

```starlark
mcpb_test(
    name = "notes_test",
    bundle = ":notes",
    user_config = {"folder": "${__dirname}"},
)
```

The server starts in `/` with few environment variables, and its interpreter comes from your `PATH`.
The test fails when it does not start, when it lacks a listed tool, and when it has an unlisted one
and the manifest does not set `tools_generated`. The same holds for prompts, whose text must be the
manifest's too. A bundle for another platform is skipped, which Bazel shows as a pass. `args` takes the flags of `agentpack mcpb check`.
""",
    attrs = FINDINGS_ATTRS | {
        "bundle": attr.label(doc = "An `mcpb_bundle`, an `instructions_mcpb` or any `.mcpb` file.", allow_single_file = True, mandatory = True),
        "user_config": attr.string_dict(
            doc = "What the user would enter for the manifest's settings. Values may use `${__dirname}` and `${HOME}`; a `multiple` one takes `json.encode([...])`.",
        ),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
