"""The module extension that provides the engine."""

load("//rules/private:toolchain_repositories.bzl", "declare_toolchains")

_prebuilt = tag_class(
    doc = "Uses a released binary on one platform, in place of building the engine with Go.",
    attrs = {
        "platform": attr.string(doc = "`<os>_<arch>` in Go's spelling, such as `linux_amd64`.", mandatory = True),
        "sha256": attr.string(doc = "SHA-256 of the binary.", mandatory = True),
        "urls": attr.string_list(doc = "Where to download the binary.", mandatory = True),
    },
)

def _agentpack_impl(module_ctx):
    declare_toolchains({
        tag.platform: {"sha256": tag.sha256, "urls": tag.urls}
        for module in module_ctx.modules
        if module.is_root
        for tag in module.tags.prebuilt
    })
    return module_ctx.extension_metadata(reproducible = True)

agentpack = module_extension(
    implementation = _agentpack_impl,
    doc = "Builds the engine with the host's `go`, except on platforms that the root module gives a `prebuilt` for.",
    tag_classes = {"prebuilt": _prebuilt},
)
