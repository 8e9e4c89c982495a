"""Runnable targets and tests: a link to the engine, since a shell script would need another module."""

load(":action.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

def engine_launcher(ctx, arguments):
    """Makes an executable or test rule run `agentpack` with these arguments, then the user's.

    Args:
      ctx: The rule context. The rule lists TOOLCHAIN_TYPE in `toolchains`.
      arguments: Strings and Files. A File joins the runfiles and is passed as an absolute path.

    Returns:
      The rule's providers, in a list.
    """
    engine = ctx.toolchains[TOOLCHAIN_TYPE].engine
    link = ctx.actions.declare_file(ctx.label.name + (".exe" if engine.extension == "exe" else ""))
    ctx.actions.symlink(output = link, target_file = engine, is_executable = True)
    words = [{"runfile": word.short_path} if type(word) == "File" else {"text": word} for word in arguments]
    return [
        DefaultInfo(
            executable = link,
            runfiles = ctx.runfiles([word for word in arguments if type(word) == "File"]),
        ),
        RunEnvironmentInfo(environment = {"AGENTPACK_LAUNCH": json.encode(words)}),
    ]

def _engine_binary_impl(ctx):
    return engine_launcher(ctx, [])

engine_binary = rule(
    implementation = _engine_binary_impl,
    doc = "The toolchain's `agentpack`, for `bazel run`.",
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)
