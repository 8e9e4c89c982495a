"""A prompt and the checks that grade it."""

load(":action.bzl", "FILES_ATTR", "STRIP_PREFIX_ATTR", "file_set", "label_text")

visibility("//rules/...")

DesktopTaskInfo = provider(
    doc = "A task, which the `desktop_env` that lists it proves and ships.",
    fields = {
        "file_sets": "Id to the files that the task takes in. The ids are unique among targets.",
        "spec": "The task's attributes, as the engine reads them.",
    },
)

def _desktop_task_impl(ctx):
    attrs = ctx.attr
    if attrs.src and (attrs.prompt or attrs.checks or attrs.task_name):
        fail("`src` holds the name, the prompt and the checks; remove `task_name`, `prompt` and `checks`, or `src`")
    if not attrs.src and not (attrs.prompt and attrs.checks):
        fail("a task needs `prompt` and `checks`, or a task file as `src`")

    sets = {}
    if attrs.src:
        sets["src"] = file_set(ctx, ctx.files.src)
    if attrs.solution or attrs.files:
        sets["solution"] = file_set(ctx, ctx.files.solution, attrs.strip_prefix, attrs.files)
    if attrs.near_misses or attrs.near_files:
        sets["near"] = file_set(ctx, ctx.files.near_misses, attrs.near_strip_prefix, attrs.near_files)
    if (attrs.end_checkpoint or attrs.start_checkpoint) and ("solution" in sets or attrs.deletes):
        fail("the end state is a checkpoint or files; remove `end_checkpoint` and `start_checkpoint`, or `solution`, `files` and `deletes`")

    label = label_text(ctx.label)
    return [DesktopTaskInfo(
        spec = {
            "checks": attrs.checks,
            "deletes": attrs.deletes,
            "end_checkpoint": attrs.end_checkpoint,
            "label": label,
            "name": attrs.task_name or ctx.label.name,
            "near_checkpoints": attrs.near_checkpoints,
            "prompt": attrs.prompt,
            "start_checkpoint": attrs.start_checkpoint,
            "strict": attrs.strict,
            "volatile": attrs.volatile,
        },
        file_sets = {role + " of " + label: files for role, files in sets.items()},
    )]

desktop_task = rule(
    implementation = _desktop_task_impl,
    doc = """A task for an agent: a prompt, the checks that grade it, and a correct end state to prove them on.

```starlark
desktop_task(
    name = "add-milk",
    checks = [
        check.line_count("Documents/todo.txt", exact = "milk", equals = 1),
        check.lines_present("Documents/todo.txt", lines = ["eggs", "bread"]),
        check.line_count("Documents/todo.txt", contains = "", equals = 3),
    ],
    prompt = "In Mousepad, add milk to my shopping list and save it.",
    solution = glob(["add-milk/**"]),
    strict = True,
    strip_prefix = "add-milk",
)
```

The `desktop_env` that lists the task does the proof: the checks must pass on the end state, and
fail on the seed and on each near miss. It then tries to cheat them. Solutions and near misses
never ship.
""",
    attrs = {
        "checks": attr.string_list(doc = "1 to 32 results of `check.*`. The task scores 1 if all pass, and otherwise 0."),
        "deletes": attr.string_list(doc = "Paths or globs of the seed's files that the solution removes."),
        "end_checkpoint": attr.string(doc = "The recorded checkpoint at which the task is done. Without `solution`, the default is the last."),
        "files": FILES_ATTR,
        "near_checkpoints": attr.string_list(doc = "Checkpoints that hold an almost correct edit. One named `near-<task>` counts without being listed."),
        "near_files": attr.label_keyed_string_dict(
            doc = "As `files`, for near misses: each path is `<near miss>/<path below the home>`.",
            allow_files = True,
        ),
        "near_misses": attr.label_list(
            doc = "Almost correct edits. Each folder directly below `near_strip_prefix` is one, and its files are laid over the seed.",
            allow_files = True,
        ),
        "near_strip_prefix": attr.string(doc = "As `strip_prefix`, for `near_misses`."),
        "prompt": attr.string(doc = "What the agent is asked to do."),
        "solution": attr.label_list(doc = "Files that, laid over the seed, make a correct end state.", allow_files = True),
        "src": attr.label(doc = "A task file (JSON with `name`, `prompt` and `checks`), in place of those attributes.", allow_single_file = True),
        "start_checkpoint": attr.string(doc = "The checkpoint at which this task's own change begins. The default is the latest earlier end of another task of the environment, else the seed."),
        "strict": attr.bool(doc = "Fail the build, and not merely warn, when a cheat scores or a check can never fail."),
        "strip_prefix": STRIP_PREFIX_ATTR,
        "task_name": attr.string(doc = "The task's name in the bundle: lower-case letters, digits and single hyphens. The default is `name`."),
        "volatile": attr.string_list(doc = "Names or globs of files, zip entries, tables, columns, keys, tags and attributes that the app rewrites by itself, beyond those recognised. Cheats leave them alone."),
    },
    provides = [DesktopTaskInfo],
)
