"""A folder of Harbor tasks."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set")
load(":desktop_env.bzl", "DesktopEnvInfo")

visibility("//rules/...")

def _harbor_dataset_impl(ctx):
    envs = [env[DesktopEnvInfo] for env in ctx.attr.envs]
    file_sets = {"lock": file_set(ctx, ctx.files.package_lock)}
    for index, env in enumerate(envs):
        file_sets.update({"%d/%s" % (index, id): files for id, files in env.file_sets.items()})
    private = any([env.private for env in envs] + [files.private for files in file_sets.values()])
    return engine_action(
        ctx,
        kind = "harbor_dataset",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "base_image": ctx.attr.base_image,
            "cpus": ctx.attr.cpus,
            "envs": [{"policy": env.policy, "spec": env.spec} for env in envs],
            "go_image": ctx.attr.go_image,
            "go_proxy": ctx.attr.go_proxy,
            "images": ctx.attr.images,
            "memory_mb": ctx.attr.memory_mb,
            "name": ctx.label.name,
            "network_mode": ctx.attr.network_mode,
            "organization": ctx.attr.organization,
            "package_mirrors": ctx.attr.package_mirrors,
            "private": private,
            "reward": ctx.attr.reward,
            "splits": ctx.attr.splits,
            "storage_mb": ctx.attr.storage_mb,
        },
        file_sets = file_sets,
        mnemonic = "AgentpackHarbor",
        progress_message = "Building the dataset %{label}",
        private = private,
    )

harbor_dataset = rule(
    implementation = _harbor_dataset_impl,
    doc = """A folder of [Harbor](harbor.md) tasks, one for each task of its environments.

```starlark
harbor_dataset(
    name = "dataset",
    envs = [":mousepad"],
)
```

The output is the folder `<name>`, for `harbor run -p`. Harbor builds the images from the Dockerfiles
in it, unless `images` is set. The output groups `digest` and `report` hold `<name>.digest` and `<name>.report.json`.
""",
    attrs = FINDINGS_ATTRS | {
        "base_image": attr.string(doc = "The Ubuntu or Debian image to build on. Add `@sha256:...` to pin it.", default = "ubuntu:24.04"),
        "cpus": attr.int(doc = "The processors of each container.", default = 2),
        "envs": attr.label_list(doc = "The `desktop_env` targets. Their names must differ.", mandatory = True, providers = [DesktopEnvInfo]),
        "go_image": attr.string(doc = "The image that compiles the grader. The default is the official `golang` image of the engine's Go version."),
        "go_proxy": attr.string(doc = "`GOPROXY` for the grader's libraries, in a closed network. The default is that of `go_image`."),
        "images": attr.string(
            doc = "A registry and path, such as `registry.example.com/team`. Tasks then name [prebuilt images](harbor.md#prebuilt-images) there.",
        ),
        "memory_mb": attr.int(doc = "The memory of each container. The default suits an office suite or a browser.", default = 4096),
        "network_mode": attr.string(
            doc = "Harbor's setting for both containers: `public` or `no-network`. The default is `no-network` for a private dataset, and else `public`. An agent that installs itself in the container needs `public`.",
            values = ["", "no-network", "public"],
        ),
        "organization": attr.string(doc = "The organisation of Harbor's registry to which `harbor publish` would send the tasks.", default = "local"),
        "package_lock": attr.label(
            doc = "What `agentpack packages lock` wrote. The images then install exactly [those files](harbor.md#locks).",
            allow_single_file = True,
        ),
        "package_mirrors": attr.string_dict(doc = "A repository's address in the lock, to the mirror or snapshot from which to fetch its files."),
        "reward": attr.string(
            doc = "`score` gives 0 or 1, which Harbor's pass@k needs. `progress` gives [partial credit](training-sets.md#partial-credit).",
            default = "score",
            values = ["progress", "score"],
        ),
        "splits": attr.string_dict(doc = "Shares by name, such as `{\"train\": 90, \"test\": 10}`. Each is a dataset in a folder of that name."),
        "storage_mb": attr.int(doc = "The disk of each container.", default = 10240),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
