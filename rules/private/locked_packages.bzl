"""`npm_packages` and `python_packages`: what a lock file pins, for `mcpb_bundle`."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set")

visibility("//rules/...")

LockedPackagesInfo = provider(
    doc = "The packages of a lock file.",
    fields = {
        "folder": "The folder with the archives and their list.",
        "lock_path": "The lock file's path in its repository.",
        "workspace": "A `file_set` of the workspace's members, by their paths in the repository.",
    },
)

def _download(ctx, spec, npmrc, project, workspace_srcs):
    folder = ctx.actions.declare_directory(ctx.label.name)
    lock_path = ctx.file.lock.short_path
    return engine_action(
        ctx,
        kind = "locked_packages",
        artifact = folder,
        spec = spec | {"platforms": ctx.attr.platforms, "registry": ctx.attr.registry, "workspace": ctx.attr.workspace},
        file_sets = {
            "archives": file_set(ctx, ctx.files.archives, "/"),
            "lock": file_set(ctx, ctx.files.lock),
            "npmrc": file_set(ctx, npmrc),
            "project": file_set(ctx, project, "/"),
        },
        mnemonic = "AgentpackDownload",
        progress_message = "Getting the packages of %{label}",
        network = True,
    ) + [LockedPackagesInfo(
        folder = folder,
        lock_path = lock_path.split("/", 2)[2] if lock_path.startswith("../") else lock_path,
        # These go to the bundle's action, so that an edit to one starts no download.
        workspace = file_set(ctx, workspace_srcs, "/"),
    )]

def _npm_packages_impl(ctx):
    # Some locks are read with the files that describe the members.
    members = [file for file in ctx.files.workspace_srcs if file.basename in ["package.json", "pnpm-workspace.yaml", ".yarnrc.yml"]]
    project = depset(ctx.files.package_json + ctx.files.patches + members).to_list()
    return _download(ctx, {"only": ctx.attr.only}, ctx.files.npmrc, project, ctx.files.workspace_srcs)

def _python_packages_impl(ctx):
    if not ctx.attr.python_version:
        fail("python_version is empty; write one such as \"3.12\"")
    return _download(ctx, {"extras": ctx.attr.extras, "python_version": ctx.attr.python_version}, [], ctx.files.pyproject, [])

_ARCHIVES_ATTR = attr.label_list(
    doc = "Tarballs or wheels, or folders of them, to use in place of downloads. Each is known by its digest.",
    allow_files = True,
)

npm_packages = rule(
    implementation = _npm_packages_impl,
    doc = """Gets the packages that a lock of npm, pnpm, Yarn or Bun pins for run time, for the `packages` of an `mcpb_bundle`.

```starlark
npm_packages(
    name = "deps",
    lock = "package-lock.json",
)
```

It needs no Node, and runs no install script. Its output is a folder of verified tarballs.
See [packages from a lock](mcpb.md#packages-from-a-lock).
""",
    attrs = FINDINGS_ATTRS | {
        "archives": _ARCHIVES_ATTR,
        "lock": attr.label(doc = "A `package-lock.json`, `npm-shrinkwrap.json`, `pnpm-lock.yaml`, `yarn.lock` or `bun.lock`.", allow_single_file = True, mandatory = True),
        "npmrc": attr.label(doc = "The project's `.npmrc`, for its registries. Write a token in it as `${VARIABLE}`.", allow_single_file = True),
        "only": attr.string_list(doc = "Get these packages of the lock, and not the project's dependencies: for a `typescript_build` whose tsconfig extends one."),
        "package_json": attr.label(doc = "The `package.json` beside the lock. A `yarn.lock` needs it.", allow_single_file = True),
        "patches": attr.label_list(doc = "The patch files of the lock's `patchedDependencies`, and those of patch-package.", allow_files = True),
        "platforms": attr.string_list(
            doc = "Systems such as `darwin`, or single platforms such as `darwin-arm64`. Defaults to all. A bundle takes those that its manifest promises.",
        ),
        "registry": attr.string(doc = "The registry to ask before the lock's own addresses. Defaults to `NPM_CONFIG_REGISTRY` and npm's settings."),
        "workspace": attr.string(doc = "The member of the workspace whose packages are wanted, by its folder or its name. Defaults to the root."),
        "workspace_srcs": attr.label_list(
            doc = "The files of the workspace's members. Those of a member that the chosen one needs ship in `node_modules`.",
            allow_files = True,
        ),
    },
    provides = [LockedPackagesInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

python_packages = rule(
    implementation = _python_packages_impl,
    doc = """Gets the wheels that a lock file pins for run time, for the `packages` of an `mcpb_bundle`.

```starlark
python_packages(
    name = "wheels",
    lock = "uv.lock",
    python_version = "3.12",
)
```

It needs no Python, and builds nothing from source. Its output is a folder of verified wheels.
See [packages from a lock](mcpb.md#packages-from-a-lock).
""",
    attrs = FINDINGS_ATTRS | {
        "archives": _ARCHIVES_ATTR,
        "extras": attr.string_list(doc = "The project's optional dependencies to take as well."),
        "lock": attr.label(doc = "A `uv.lock`, a `poetry.lock`, a `pylock.toml`, or a requirements file with hashes.", allow_single_file = True, mandatory = True),
        "platforms": attr.string_list(
            doc = "Systems such as `darwin`, or single platforms such as `darwin-arm64`. Defaults to all but `win32-arm64`. A bundle takes those that its manifest promises.",
        ),
        "pyproject": attr.label(doc = "The `pyproject.toml` beside the lock. A `poetry.lock` needs it, and so do the credentials of uv's named indexes.", allow_single_file = True),
        "python_version": attr.string(doc = "The version of CPython that the wheels are for, such as `3.12`.", mandatory = True),
        "registry": attr.string(doc = "The index to ask before the lock's own addresses. Defaults to `UV_DEFAULT_INDEX` or `PIP_INDEX_URL`."),
        "workspace": attr.string(doc = "The member of a uv workspace whose packages are wanted, by its folder or its name. Defaults to the root."),
    },
    provides = [LockedPackagesInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
