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
            "envs": [{"policy": env.policy, "spec": env.spec} for env in envs],
            "go_image": ctx.attr.go_image,
            "go_proxy": ctx.attr.go_proxy,
            "images": ctx.attr.images,
            "network_mode": ctx.attr.network_mode,
            "package_mirrors": ctx.attr.package_mirrors,
            "private": private,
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
        "envs": attr.label_list(doc = "The `desktop_env` targets. Their names must differ.", mandatory = True, providers = [DesktopEnvInfo]),
        "go_image": attr.string(doc = "The image that compiles the grader. The default is the official `golang` image of the engine's Go version."),
        "go_proxy": attr.string(doc = "`GOPROXY` for the grader's libraries, in a closed network. The default is that of `go_image`."),
        "images": attr.string(
            doc = "A registry and path, such as `registry.example.com/team`. Tasks then name [prebuilt images](harbor.md#prebuilt-images) there.",
        ),
        "network_mode": attr.string(
            doc = "Harbor's setting for both containers: `public` or `no-network`. The default is `no-network` for a private dataset, and else `public`. An agent that installs itself in the container needs `public`.",
            values = ["", "no-network", "public"],
        ),
        "package_lock": attr.label(
            doc = "What `agentpack packages lock` wrote. The images then install exactly [those files](packages.md#locks).",
            allow_single_file = True,
        ),
        "package_mirrors": attr.string_dict(doc = "A repository's address in the lock, to the mirror or snapshot from which to fetch its files."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
