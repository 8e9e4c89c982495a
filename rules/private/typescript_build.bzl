"""`typescript_build`: JavaScript from TypeScript, with no Node."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set", "label_text")
load(":locked_packages.bzl", "LockedPackagesInfo")

visibility("//rules/...")

def _typescript_build_impl(ctx):
    if ctx.attr.external and not ctx.attr.single_file:
        fail("%s: `external` is about `single_file`, and without that every package is external; set that, or drop it" % label_text(ctx.label))
    file_sets = {
        "srcs": file_set(ctx, ctx.files.srcs + ctx.files.tsconfig, "/"),
        "tsconfig": file_set(ctx, ctx.files.tsconfig),
    }
    packages = [target[LockedPackagesInfo] for target in ctx.attr.packages]
    for i, info in enumerate(packages):
        file_sets["packages %d" % i] = file_set(ctx, [info.folder])
        file_sets["workspace %d" % i] = info.workspace
    return engine_action(
        ctx,
        kind = "typescript_build",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "external": ctx.attr.external,
            "lock_paths": [info.lock_path for info in packages],
            "package": ctx.label.package,
            "single_file": ctx.attr.single_file,
        },
        file_sets = file_sets,
        mnemonic = "AgentpackTypeScript",
        progress_message = "Compiling TypeScript %{label}",
    )

typescript_build = rule(
    implementation = _typescript_build_impl,
    doc = """Compiles TypeScript into the folder `<name>`, for the `srcs` of an `mcpb_bundle`. It needs no Node, and checks no types.

```starlark
typescript_build(
    name = "dist",
    srcs = glob(["src/**"]) + ["package.json"],
    tsconfig = "tsconfig.json",
)
```

The folder holds what `tsc` writes into its `outDir`, so name the target after that. It also has the other files
below the sources' folder, such as JSON. See [TypeScript](mcpb.md#typescript).
""",
    attrs = FINDINGS_ATTRS | {
        "external": attr.string_list(doc = "With `single_file`, more packages to leave outside it. They go in the folder's own `node_modules`."),
        "packages": attr.label_list(
            doc = "`npm_packages` targets, for `single_file`, or for a tsconfig that extends a package's.",
            providers = [LockedPackagesInfo],
        ),
        "single_file": attr.string(
            doc = "The server's main source, such as `src/index.ts`, to make one file of with all that it imports. The bundle then needs no `packages`.",
        ),
        "srcs": attr.label_list(doc = "The sources, the files that they load, `package.json`, and the files that `tsconfig` extends.", allow_files = True),
        "tsconfig": attr.label(doc = "The project's `tsconfig.json`.", allow_single_file = True, mandatory = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
