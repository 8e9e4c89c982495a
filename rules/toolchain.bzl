"""The toolchain that gives the rules their engine."""

def _agentpack_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(engine = ctx.file.engine)]

agentpack_toolchain = rule(
    implementation = _agentpack_toolchain_impl,
    doc = "Declares an `agentpack` binary as the engine, for `@rules_agentpack//rules:toolchain_type`.",
    attrs = {
        "engine": attr.label(
            doc = "The `agentpack` binary, of the same release as the rules.",
            allow_single_file = True,
            mandatory = True,
        ),
    },
)
