"""What the rules that build a skill share: their provider, attributes and the `.register` target."""

load(":action.bzl", "TOOLCHAIN_TYPE")
load(":launcher.bzl", "engine_launcher")

visibility("//rules/...")

SkillsInfo = provider(doc = "Marks a target whose output is a skill's folder, or a folder of those.", fields = {})

ALLOW_MISSING_LINKS_ATTR = attr.string_list(
    doc = "Link targets, or globs of them, that need not be in the output, such as files of the user's project.",
)

SKILL_NAME_ATTR = attr.string(
    doc = "The skill's name, which is also the name of the output folder. Default: the target's name, with `-` for each `_`.",
)

def skill_name(ctx):
    """Returns the name of the skill and of its folder; the engine checks it."""
    return ctx.attr.skill_name or ctx.label.name.replace("_", "-")

def _skill_register_impl(ctx):
    return engine_launcher(ctx, ["skill", "register", ctx.files.skill[0]] + ["--allow=" + name for name in ctx.attr.allow])

skill_register = rule(
    implementation = _skill_register_impl,
    doc = "Runs `agentpack skill register` on a built skill or set.",
    attrs = {
        "allow": attr.string_list(doc = "The findings that the build allowed, which registering would report again."),
        "skill": attr.label(doc = "The skill or set.", mandatory = True),
    },
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)

def common_attributes(attributes):
    """Returns what carries over from a skill's target to one that a macro adds, which is built only on request."""
    common = ["allow", "compatible_with", "target_compatible_with", "testonly", "visibility"]
    tags = [tag for tag in attributes.get("tags") or [] if tag != "manual"] + ["manual"]
    return {key: attributes[key] for key in common if key in attributes} | {"tags": tags}

def register_target(name, attributes):
    """Declares `<name>.register`.

    Args:
      name: The name of the target that builds the skill.
      attributes: That target's attributes, of which the common ones carry over.
    """
    skill_register(name = name + ".register", skill = ":" + name, **common_attributes(attributes))
