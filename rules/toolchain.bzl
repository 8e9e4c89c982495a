"""The toolchain that gives the rules their engine."""

def _agentpack_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        engine = ctx.file.engine,
        # https://github.com/bazelbuild/bazel/pull/28684, released in 9.1.0.
        caches_garble_names = ctx.attr.bazel_version.startswith(("8.", "9.0.")),
    )]

agentpack_toolchain = rule(
    implementation = _agentpack_toolchain_impl,
    doc = "Declares an `agentpack` binary as the engine, for `@rules_agentpack//rules:toolchain_type`.",
    attrs = {
        "bazel_version": attr.string(doc = "The running Bazel's version, for working around its faults."),
        "engine": attr.label(
            doc = "The `agentpack` binary, of the same release as the rules.",
            allow_single_file = True,
            mandatory = True,
        ),
    },
)
