"""A test of an environment in the real application."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "label_text")
load(":desktop_env.bzl", "DesktopEnvInfo")
load(":launcher.bzl", "engine_launcher")

visibility("//rules/...")

def _desktop_test_impl(ctx):
    arguments = ["task", "test"] + ["--allow=" + name for name in ctx.attr.allow]
    if ctx.attr.fail_on_warning:
        arguments.append("--fail-on-warning")
    arguments.append(ctx.file.env)
    for script, task in ctx.attr.scripts.items():
        files = script[DefaultInfo].files.to_list()
        if len(files) != 1:
            fail("`scripts` has %s, which is %d files; name one script, and put what it reads in `data`" % (label_text(script.label), len(files)))
        if task.startswith(":") or "//" in task:
            fail("`scripts` maps %s to %r; give the task's name in the bundle, not its label" % (label_text(script.label), task))
        arguments += [task, files[0]]

    # The application, Xvfb and python3 are those on the user's PATH.
    return engine_launcher(ctx, arguments, data = ctx.files.data, inherited_environment = ["PATH"])

desktop_test = rule(
    implementation = _desktop_test_impl,
    doc = """Runs an environment's application, as installed on this machine, on a virtual display.

```starlark
desktop_test(
    name = "mousepad_test",
    env = ":mousepad",
    scripts = {"mousepad/scripts/add-milk.sh": "add-milk"},
)
```

The application must become ready on the seed, and left idle, every task must score 0. Each script
must score 1. After a reset the application must be ready again with every task at 0, and the script
must score 1 again. The bundle's own verifier grades, and a failure keeps a screenshot among the
test's outputs. See [Testing](testing.md).
""",
    attrs = FINDINGS_ATTRS | {
        "data": attr.label_list(doc = "Source files that the scripts read. A script starts in the workspace's root, and finds them by their paths from there.", allow_files = True),
        "env": attr.label(doc = "The `desktop_env` to test.", allow_single_file = True, mandatory = True, providers = [DesktopEnvInfo]),
        "scripts": attr.label_keyed_string_dict(
            doc = "Each [script](recording.md#scripts), with the name of the task, [family or set](training-sets.md#testing) that it solves. Several may solve one task in different ways.",
            allow_files = True,
        ),
    },
    test = True,
    toolchains = [TOOLCHAIN_TYPE],
)
