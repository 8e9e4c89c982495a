"""Set-up for WORKSPACE users."""

load("//rules/private:toolchain_repositories.bzl", "declare_toolchains")

# buildifier: disable=unnamed-macro (the repositories have fixed names)
def agentpack_register_toolchains(prebuilt = {}):
    """Builds the engine with the host's `go`, or downloads it, and registers it.

    Args:
      prebuilt: Platform (such as `linux_amd64`) to a dict with the `urls` and `sha256` of a released binary.
    """
    declare_toolchains(prebuilt)
    native.register_toolchains("@agentpack_toolchains//:all")
