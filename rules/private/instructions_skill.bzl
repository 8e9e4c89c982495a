"""`instructions_skill`: instructions on request, for Codex and Claude Code."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action")
load(":instructions.bzl", "DEFAULT_DOMAINS_ATTR", "INSTRUCTIONS_ATTR", "library_of")
load(":skill_register.bzl", "SKILL_NAME_ATTR", "SkillsInfo", "register_target", "skill_name")

visibility("//rules/...")

def _instructions_skill_impl(ctx):
    name = skill_name(ctx)
    library = library_of(ctx)
    return engine_action(
        ctx,
        kind = "instructions_skill",
        artifact = ctx.actions.declare_directory(name),
        spec = {"description": ctx.attr.description, "library": library.spec, "skill_name": name},
        file_sets = library.file_sets,
        mnemonic = "AgentpackInstructionsSkill",
        progress_message = "Building skill %{label}",
    ) + [SkillsInfo()]

_instructions_skill = rule(
    implementation = _instructions_skill_impl,
    doc = """Builds an explicit-only skill that delivers instructions when the user asks.

```starlark
instructions_skill(
    name = "team",
    default_domains = ["backend"],
    instructions = [":api_rules"],
)
```

The skill has the model run `agentpack session`. It holds the library, and no engine or path of any
machine. `bazel run :team.register` installs it together with a copy of the engine.
""",
    attrs = FINDINGS_ATTRS | {
        "default_domains": DEFAULT_DOMAINS_ATTR,
        "description": attr.string(doc = "What hosts show in their list of skills. Default: a general sentence."),
        "instructions": INSTRUCTIONS_ATTR,
        "skill_name": SKILL_NAME_ATTR,
    },
    provides = [SkillsInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

def instructions_skill(name, **kwargs):
    """Builds the skill that delivers instructions, and declares `<name>.register`, which installs it.

    Args:
      name: The target's name.
      **kwargs: The rule's attributes.
    """
    _instructions_skill(name = name, **kwargs)
    register_target(name, kwargs)
