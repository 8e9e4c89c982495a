"""A prompt and a solution."""

load(":action.bzl", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "file_set", "findings_policy", "label_text")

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
    if not attrs.src and not attrs.prompt:
        fail("a task needs a `prompt`, or a task file as `src`")

    sets = {}
    if attrs.src:
        sets["src"] = file_set(ctx, ctx.files.src)
    if attrs.solution or attrs.files:
        sets["solution"] = file_set(ctx, ctx.files.solution, attrs.strip_prefix, attrs.files)
    if attrs.near_misses or attrs.near_files:
        sets["near"] = file_set(ctx, ctx.files.near_misses, attrs.near_strip_prefix, attrs.near_files)
    if attrs.cases or attrs.cases_files:
        sets["cases"] = file_set(ctx, ctx.files.cases, attrs.cases_strip_prefix, attrs.cases_files)
    if attrs.home:
        sets["home"] = file_set(ctx, ctx.files.home, attrs.home_strip_prefix)
    if attrs.variants:
        sets["variants"] = file_set(ctx, ctx.files.variants)
    for index, script in enumerate(attrs.scripts):
        sets["script %d" % index] = file_set(ctx, script[DefaultInfo].files.to_list())
    if (attrs.end_checkpoint or attrs.start_checkpoint) and ("solution" in sets or attrs.deletes):
        fail("the end state is a checkpoint or files; remove `end_checkpoint` and `start_checkpoint`, or `solution`, `files` and `deletes`")

    label = label_text(ctx.label)
    return [DesktopTaskInfo(
        spec = {
            "agent_timeout": attrs.agent_timeout,
            "checks": attrs.checks,
            "command": attrs.command,
            "dconf": attrs.dconf,
            "deletes": attrs.deletes,
            "end_checkpoint": attrs.end_checkpoint,
            "folders": attrs.folders,
            "infeasible": attrs.infeasible,
            "label": label,
            "links": attrs.links,
            "metadata": attrs.metadata,
            "modes": attrs.modes,
            "name": attrs.task_name or ctx.label.name,
            "near_checkpoints": attrs.near_checkpoints,
            "parameters": attrs.parameters,
            "policy": findings_policy(ctx),
            "prompt": attrs.prompt,
            "scripts": attrs.scripts.values(),
            "start_checkpoint": attrs.start_checkpoint,
            "strict": attrs.strict,
            "volatile": attrs.volatile,
        },
        file_sets = {role + " of " + label: files for role, files in sets.items()},
    )]

desktop_task = rule(
    implementation = _desktop_task_impl,
    doc = """A task for an agent: a prompt, and a solution with which the agent's home is compared.

```starlark
desktop_task(
    name = "add-milk",
    prompt = "In Mousepad, add milk at the end of my shopping list and save it.",
    solution = glob(["add-milk/**"]),
    strip_prefix = "add-milk",
)
```

The `desktop_env` that lists the task proves it: the solution and each right case must score 1, and
the seed and each wrong case 0. Nothing that the agent can read holds the solution. See [Tasks](tasks.md).
""",
    attrs = FINDINGS_ATTRS | {
        "agent_timeout": attr.int(doc = "Seconds for which the agent may work on this task. The default is the environment's."),
        "cases": attr.label_list(
            doc = "More end states. Each folder directly below `cases_strip_prefix` is laid over the seed, and is named `right-*`, `wrong-*`, `alternative-*` or `idle`.",
            allow_files = True,
        ),
        "cases_files": attr.label_keyed_string_dict(doc = "As `files`, for cases: each path is `<case>/<path below the home>`.", allow_files = True),
        "cases_strip_prefix": attr.string(doc = "As `strip_prefix`, for `cases`."),
        "checks": attr.string_list(doc = "Up to 32 results of `check.*`. The task scores 1 if all pass, and otherwise 0. The default is `check.matches_solution()`."),
        "command": attr.string_list(doc = "How the application starts for this task, in place of its own `command`."),
        "dconf": attr.string_dict(doc = "The dconf keys that the solution sets: the full key, and the value as `dconf read` prints it."),
        "deletes": attr.string_list(doc = "Paths or globs of the seed's files, folders and links that the solution removes."),
        "end_checkpoint": attr.string(doc = "The recorded checkpoint at which the task is done. Without `solution`, the default is the one of the task's name if the task compares with it, and else the last."),
        "files": FILES_ATTR,
        "folders": attr.string_list(doc = "Folders below the home that the solution makes or keeps, although they are empty."),
        "home": attr.label_list(
            doc = "A [start of the task's own](training-sets.md#a-tasks-own-start): files that are laid over the application's seed.",
            allow_files = True,
        ),
        "home_strip_prefix": attr.string(doc = "As `strip_prefix`, for `home`."),
        "infeasible": attr.bool(doc = "The task cannot be done. The reply must end with `ANSWER: infeasible`, and the home stay as it was. Every prompt of the environment then offers that answer."),
        "links": attr.string_dict(doc = "The symbolic links that the solution makes: a path in the home, to its target as `ln -s` takes it. `~/` is the home. The agent's link must lead to the same place."),
        "metadata": attr.string_dict(doc = "Facts about the task, such as `difficulty` or `category`, for the report and for Harbor."),
        "modes": attr.string_dict(doc = "The path in the home of a file or folder, to the octal mode that it must have at the end, such as `0600`. Other modes are not graded."),
        "near_checkpoints": attr.string_list(doc = "Checkpoints that hold an almost correct edit. One named `near-<task>` counts without being listed."),
        "near_files": attr.label_keyed_string_dict(
            doc = "As `files`, for near misses: each path is `<near miss>/<path below the home>`.",
            allow_files = True,
        ),
        "near_misses": attr.label_list(
            doc = "As `cases`, but all are wrong, whatever their names. Each folder directly below `near_strip_prefix` is one, and its files are laid over the seed.",
            allow_files = True,
        ),
        "near_strip_prefix": attr.string(doc = "As `strip_prefix`, for `near_misses`."),
        "parameters": attr.string_dict(doc = "Each parameter of a [family](training-sets.md#families), with the value with which the task's files were saved."),
        "prompt": attr.string(doc = "What the agent is asked to do."),
        "scripts": attr.label_keyed_string_dict(doc = "The files of `check.python`. It is filled in from `checks`.", allow_files = True),
        "solution": attr.label_list(doc = "Files that, laid over the seed, make a correct end state.", allow_files = True),
        "src": attr.label(doc = "A task file (JSON with `name`, `prompt` and `checks`), in place of those attributes.", allow_single_file = True),
        "start_checkpoint": attr.string(doc = "The checkpoint at which this task's own change begins. The default is the latest earlier end of another task of the environment, else the seed."),
        "strict": attr.bool(doc = "Fail the build, and not merely warn, when a listed check can never fail, or no check sees the edit of a document."),
        "strip_prefix": STRIP_PREFIX_ATTR,
        "task_name": attr.string(doc = "The task's name in the bundle: lower-case letters, digits and single hyphens. The default is `name`."),
        "variants": attr.label(
            doc = "A CSV file with a column for each parameter. Each row is a task, named `<task>-<name>` by its `name` column, or else `<task>-1` and so on.",
            allow_single_file = True,
        ),
        "volatile": attr.string_list(doc = "For listed checks and `check.python`: names or globs of the user's files that may change or go, although no check sees that."),
    },
    provides = [DesktopTaskInfo],
)
