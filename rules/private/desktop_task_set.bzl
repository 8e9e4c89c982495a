"""A task for each folder."""

load(":action.bzl", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "file_set", "findings_policy", "label_text")
load(":desktop_task.bzl", "DesktopTaskInfo")

visibility("//rules/...")

def _desktop_task_set_impl(ctx):
    label = label_text(ctx.label)
    return [DesktopTaskInfo(
        spec = {"is_set": True, "label": label, "name": ctx.label.name, "policy": findings_policy(ctx)},
        file_sets = {"tasks of " + label: file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix)},
    )]

desktop_task_set = rule(
    implementation = _desktop_task_set_impl,
    doc = """A task for each folder, named after it. List the set in an environment's `tasks`.

```starlark
desktop_task_set(
    name = "chores",
    srcs = glob(["chores/**"]),
    strip_prefix = "chores",
)
```

A folder has `prompt.md` and `solution/`, and may have `home/`, `cases/` and `task.json`. The build reports
every faulty task at once. See [Training sets](training-sets.md#task-sets).
""",
    attrs = FINDINGS_ATTRS | {
        "srcs": attr.label_list(doc = "The tasks' files, or a folder that another rule generates.", allow_files = True, mandatory = True),
        "strip_prefix": STRIP_PREFIX_ATTR,
    },
    provides = [DesktopTaskInfo],
)
