"""Repositories that hold the engine, and the one that declares them as toolchains."""

visibility("//rules/...")

_OS = {"darwin": "macos", "linux": "linux", "windows": "windows"}
_CPU = {"amd64": "x86_64", "arm64": "aarch64"}

_ENGINE_BUILD = """\
load("{toolchain_bzl}", "agentpack_toolchain")

agentpack_toolchain(
    name = "engine",
    bazel_version = "{bazel_version}",
    engine = "{binary}",
    visibility = ["//visibility:public"],
)
"""

_TOOLCHAIN = """\
toolchain(
    name = "{name}",
    exec_compatible_with = {constraints},
    toolchain = "@agentpack_engine_{platform}//:engine",
    toolchain_type = "{toolchain_type}",
)
"""

def _write_engine_build(repository_ctx, binary):
    repository_ctx.file("BUILD.bazel", _ENGINE_BUILD.format(
        bazel_version = native.bazel_version,
        binary = binary,
        toolchain_bzl = Label("//rules:toolchain.bzl"),
    ))

def _binary_name(os_name):
    return "agentpack.exe" if os_name.startswith("windows") else "agentpack"

def _source_engine_impl(repository_ctx):
    go = repository_ctx.which("go")
    if not go:
        fail("rules_agentpack builds its engine with `go`, which is not on PATH. " +
             "Install Go, or register a prebuilt engine (docs/building.md).")
    root = repository_ctx.path(Label("//:go.mod")).dirname
    for name in ["go.mod", "go.sum"]:
        repository_ctx.watch(root.get_child(name))
    for name in ["cmd", "engine", "internal", "rules", "starlark"]:
        repository_ctx.watch_tree(root.get_child(name))

    binary = _binary_name(repository_ctx.os.name)
    built = repository_ctx.execute(
        [go, "build", "-C", root, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", repository_ctx.path(binary), "./cmd/agentpack"],
        # Settings meant for the user's own Go code must not shape the engine.
        environment = {"CGO_ENABLED": "0", "GOARCH": "", "GOFLAGS": "-mod=readonly", "GOOS": "", "GOWORK": "off"},
        timeout = 1800,
    )
    if built.return_code:
        fail("`go build` could not build the agentpack engine:\n" + built.stderr)
    _write_engine_build(repository_ctx, binary)

_source_engine = repository_rule(implementation = _source_engine_impl)

def _prebuilt_engine_impl(repository_ctx):
    binary = _binary_name(repository_ctx.attr.platform)
    repository_ctx.download(repository_ctx.attr.urls, binary, repository_ctx.attr.sha256, executable = True)
    _write_engine_build(repository_ctx, binary)

_prebuilt_engine = repository_rule(
    implementation = _prebuilt_engine_impl,
    attrs = {"platform": attr.string(), "sha256": attr.string(), "urls": attr.string_list()},
)

def _toolchain(name, platform, os, cpu):
    return _TOOLCHAIN.format(
        name = name,
        constraints = [str(Label("@platforms//os:" + os)), str(Label("@platforms//cpu:" + cpu))],
        platform = platform,
        toolchain_type = Label("//rules:toolchain_type"),
    )

def _toolchains_impl(repository_ctx):
    # Bazel tries toolchains in name order, so a prebuilt engine wins and Go is then never looked for.
    toolchains = []
    for platform in repository_ctx.attr.prebuilt:
        os, _, cpu = platform.partition("_")
        toolchains.append(_toolchain("prebuilt_" + platform, platform, _OS[os], _CPU[cpu]))
    host = repository_ctx.os
    host_os = "macos" if host.name.startswith("mac") else host.name.split(" ")[0]
    toolchains.append(_toolchain("source", "source", host_os, _CPU.get(host.arch, host.arch)))
    repository_ctx.file("BUILD.bazel", "\n".join(toolchains))

# Apart from the engines, so that resolving toolchains fetches only the chosen one.
_toolchains = repository_rule(
    implementation = _toolchains_impl,
    attrs = {"prebuilt": attr.string_list()},
)

def declare_toolchains(prebuilt):
    """Declares `@agentpack_toolchains` and the engines behind it.

    Args:
      prebuilt: Platform to a dict with `urls` and `sha256`.
    """
    platforms = [os + "_" + cpu for os in _OS for cpu in _CPU]
    for platform, download in prebuilt.items():
        if platform not in platforms:
            fail("prebuilt agentpack engine: unknown platform %r; use one of %s" % (platform, ", ".join(platforms)))
        if not download.get("sha256") or not download.get("urls"):
            fail("prebuilt agentpack engine for %s: give both `urls` and `sha256`" % platform)
        _prebuilt_engine(name = "agentpack_engine_" + platform, platform = platform, **download)
    _source_engine(name = "agentpack_engine_source")
    _toolchains(name = "agentpack_toolchains", prebuilt = sorted(prebuilt))
