"""Runnable targets and tests: a link to the engine, since a shell script would need another module."""

load(":action.bzl", "TOOLCHAIN_TYPE")
load(":agentpack_info.bzl", "generating_targets", "is_private")

visibility("//...")

def _runfile(file):
    # At its own path, the output folder of //envs:mousepad would hide the sources in envs/mousepad/.
    if file.is_directory and not file.short_path.startswith("../"):
        return "agentpack-folders/" + file.short_path
    return file.short_path

def engine_launcher(ctx, arguments, data = [], inherited_environment = [], private = False):
    """Makes an executable or test rule run `agentpack` with these arguments, then the user's.

    Args:
      ctx: The rule context. The rule lists TOOLCHAIN_TYPE in `toolchains`.
      arguments: Strings and Files. A File joins the runfiles and is passed as an absolute path.
      data: More Files that the command reads.
      inherited_environment: The names of the user's variables that a test gets.
      private: Whether to keep a test off remote executors and out of Bazel's caches. It is also
        kept so if one of its files is private.

    Returns:
      The rule's providers, in a list.
    """
    engine = ctx.toolchains[TOOLCHAIN_TYPE].engine
    link = ctx.actions.declare_file(ctx.label.name + (".exe" if engine.extension == "exe" else ""))
    ctx.actions.symlink(output = link, target_file = engine, is_executable = True)
    words = [{"runfile": _runfile(word), "short_path": word.short_path} if type(word) == "File" else {"text": word} for word in arguments]
    files = [word for word in arguments if type(word) == "File"] + data
    moved = {_runfile(word): word for word in arguments if type(word) == "File" and _runfile(word) != word.short_path}
    runfiles = ctx.runfiles([file for file in files if file not in moved.values()], symlinks = moved)
    providers = [
        DefaultInfo(executable = link, runfiles = runfiles),
        RunEnvironmentInfo(environment = {"AGENTPACK_LAUNCH": json.encode(words)}, inherited_environment = inherited_environment),
    ]
    if private or any([is_private(target) for target in generating_targets(ctx, files)]):
        providers.append(testing.ExecutionInfo(requirements = {"no-cache": "1", "no-remote": "1"}))
    return providers

def _engine_binary_impl(ctx):
    return engine_launcher(ctx, [])

engine_binary = rule(
    implementation = _engine_binary_impl,
    doc = "The toolchain's `agentpack`, for `bazel run`.",
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)
