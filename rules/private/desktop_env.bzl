"""An agentenv bundle."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "findings_policy", "label_text")
load(":desktop_app_info.bzl", "DesktopAppInfo")
load(":desktop_service.bzl", "DesktopServiceInfo")
load(":desktop_task.bzl", "DesktopTaskInfo")
load(":package_url.bzl", "PackageUrlInfo")

visibility("//rules/...")

DesktopEnvInfo = provider(
    doc = "An environment before any harness has shaped it, for a rule that makes another output of it.",
    fields = {
        "file_sets": "Id to the files that the environment takes in. The ids are unique within one environment only.",
        "private": "Whether those files are somebody's private data.",
        "policy": "What the environment allows, which a rule that builds on it allows too.",
        "spec": "The attributes of the environment, its application and its tasks, as the engine reads them.",
    },
)

def _add_others(ctx, spec, file_sets):
    """Adds `other_apps` and `services` to the spec and the file sets."""
    others = [other[DesktopAppInfo] for other in ctx.attr.other_apps]
    services = [service[DesktopServiceInfo] for service in ctx.attr.services]
    for target in [ctx.attr.capture] + ctx.attr.other_apps:
        if (others or services) and "declared" not in target[DesktopAppInfo].spec:
            fail("%s is a recording, which cannot share a desktop with `other_apps` or `services`; make a desktop_app of it with `agentpack capture import`" % label_text(target.label))
    spec["other_apps"] = [dict(other.spec, policy = other.policy) for other in others]
    spec["services"] = [service.spec for service in services]
    for index, other in enumerate(others):
        file_sets.update({"other %d %s" % (index, id): files for id, files in other.file_sets.items()})
    for index, service in enumerate(services):
        file_sets["service %d srcs" % index] = service.srcs
        file_sets["service %d state" % index] = service.state

def _desktop_env_impl(ctx):
    app = ctx.attr.capture[DesktopAppInfo]
    tasks = [task[DesktopTaskInfo] for task in ctx.attr.tasks]
    spec = dict(
        app.spec,
        app_policy = app.policy,
        clock = ctx.attr.clock,
        env_name = ctx.attr.env_name,
        label = label_text(ctx.label),
        tasks = [task.spec for task in tasks],
        timeouts = {"agent": ctx.attr.agent_timeout, "ready": ctx.attr.ready_timeout, "settle": ctx.attr.settle_timeout},
    )
    file_sets = dict(app.file_sets)
    _add_others(ctx, spec, file_sets)
    for task in tasks:
        file_sets.update(task.file_sets)
    if ctx.attr.package_url:
        download = ctx.attr.package_url[PackageUrlInfo]
        spec["package_url"] = download.spec
        file_sets["deb"] = download.deb
    return [DesktopEnvInfo(file_sets = file_sets, policy = findings_policy(ctx), private = app.private, spec = spec)] + engine_action(
        ctx,
        kind = "desktop_env",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = spec,
        file_sets = file_sets,
        mnemonic = "AgentpackEnv",
        progress_message = "Building the environment %{label}",
        private = app.private,
    )

desktop_env = rule(
    implementation = _desktop_env_impl,
    doc = """An agentenv bundle with one computer app: installed on Ubuntu 24.04, seeded, started at boot and graded by its tasks.

```starlark
desktop_env(
    name = "mousepad",
    capture = ":mousepad_app",
    tasks = [":add-milk"],
)
```

The output is the folder `<name>`. The output groups `digest` and `report` hold `<name>.digest` and
`<name>.report.json`, which lists the owned paths, the seeded and unseeded files, and the limitations.
""",
    attrs = FINDINGS_ATTRS | {
        "agent_timeout": attr.int(doc = "Seconds for which the agent may work on a task. What it has done by then is graded.", default = 1800),
        "capture": attr.label(doc = "A `desktop_app` or a `desktop_capture`.", mandatory = True, providers = [DesktopAppInfo]),
        "clock": attr.string(doc = "The local time at which the application's [clock](environments.md#the-clock) starts, such as `2026-03-09 09:00`. The default is the real time, or the clock of the recording."),
        "env_name": attr.string(
            doc = "The environment's name in agentenv: lower-case letters and digits, with single hyphens between them. The default comes from the desktop entry or the program.",
        ),
        "other_apps": attr.label_list(
            doc = "[More `desktop_app` targets](training-sets.md#several-applications) on the same desktop. They start in this order, before `capture`.",
            providers = [DesktopAppInfo],
        ),
        "package_url": attr.label(doc = "Where the computer downloads the application, if it is a `.deb` file.", providers = [PackageUrlInfo]),
        "ready_timeout": attr.int(doc = "Seconds that the application may take to open its main window.", default = 60),
        "services": attr.label_list(doc = "The `desktop_service` targets. They start in this order, before any application.", providers = [DesktopServiceInfo]),
        "settle_timeout": attr.int(
            doc = "Seconds for which the graded files must stay unchanged before a failing verdict is final. Raise it for an application that saves late.",
            default = 10,
        ),
        "tasks": attr.label_list(doc = "The `desktop_task` and `desktop_task_set` targets to prove and ship.", providers = [DesktopTaskInfo]),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
