workspace(name = "rules_agentpack")

load("//rules:repositories.bzl", "agentpack_register_toolchains")

agentpack_register_toolchains()
