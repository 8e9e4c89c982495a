"""The targets that give skills as zip files, for upload to claude.ai."""

load(":action.bzl", "FINDINGS_ATTRS", "TOOLCHAIN_TYPE", "engine_action", "file_set")
load(":skill_register.bzl", "common_attributes")

visibility("//rules/...")

def _skill_zip_impl(ctx):
    return engine_action(
        ctx,
        kind = "skill_zip",
        artifact = ctx.actions.declare_directory(ctx.label.name) if ctx.attr.is_set else ctx.actions.declare_file(ctx.label.name),
        spec = {"is_set": ctx.attr.is_set},
        file_sets = {"skills": file_set(ctx, [], files = {ctx.attr.skills: "."})},
        mnemonic = "AgentpackSkillZip",
        progress_message = "Packing %{label}",
    )

skill_zip = rule(
    implementation = _skill_zip_impl,
    doc = "Packs a built skill as a zip, or a built set as a folder of those.",
    attrs = FINDINGS_ATTRS | {
        "is_set": attr.bool(doc = "Whether `skills` is a set."),
        "skills": attr.label(doc = "The skill or set.", mandatory = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def zip_target(name, attributes, is_set = False):
    """Declares `<name>.zip`, or `<name>.zips` for a set.

    Args:
      name: The name of the target that builds the skills.
      attributes: That target's attributes, of which the common ones carry over.
      is_set: Whether that target is a `skill_set`.
    """
    skill_zip(
        name = name + (".zips" if is_set else ".zip"),
        fail_on_warning = attributes.get("fail_on_warning", False),
        is_set = is_set,
        skills = ":" + name,
        **common_attributes(attributes)
    )
