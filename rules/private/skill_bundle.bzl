"""`skill_bundle`: a validated Agent Skills folder."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "TOOLCHAIN_TYPE", "engine_action", "file_set")
load(":skill_register.bzl", "ALLOW_MISSING_LINKS_ATTR", "SKILL_NAME_ATTR", "SkillsInfo", "register_target", "skill_name")
load(":skill_zip.bzl", "zip_target")

visibility("//rules/...")

def _skill_bundle_impl(ctx):
    name = skill_name(ctx)
    return engine_action(
        ctx,
        kind = "skill_bundle",
        artifact = ctx.actions.declare_directory(name),
        spec = {
            "allow_missing_links": ctx.attr.allow_missing_links,
            "allow_secrets": ctx.attr.allow_secrets,
            "explicit_only": ctx.attr.explicit_only,
            "skill_name": name,
        },
        file_sets = {"srcs": file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix, ctx.attr.files)},
        mnemonic = "AgentpackSkill",
        progress_message = "Building skill %{label}",
    ) + [SkillsInfo()]

_skill_bundle = rule(
    implementation = _skill_bundle_impl,
    doc = """Builds an Agent Skills folder, and refuses one that a host would not load.

```starlark
skill_bundle(
    name = "release_notes",
    srcs = glob(["release-notes/**"]),
    strip_prefix = "release-notes",
)
```

The output is the folder `release-notes`, to equal the `name` in `SKILL.md`. What keeps a host
from loading the skill or defeats `explicit_only`, a link to a missing file, and a private key or
token are errors.
`bazel run :release_notes.register -- --host claude-code` installs the skill, and
`:release_notes.zip` builds it as a zip for claude.ai.
""",
    attrs = FINDINGS_ATTRS | {
        "allow_missing_links": ALLOW_MISSING_LINKS_ATTR,
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "explicit_only": attr.bool(
            doc = "Load the skill only when the user names it. Sets the switches of both Codex and Claude Code.",
        ),
        "files": FILES_ATTR,
        "skill_name": SKILL_NAME_ATTR,
        "srcs": attr.label_list(doc = "The skill's files, with `SKILL.md` at the top.", allow_files = True),
        "strip_prefix": STRIP_PREFIX_ATTR,
    },
    provides = [SkillsInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

def skill_bundle(name, **kwargs):
    """Builds an Agent Skills folder, and declares `<name>.register`, which installs it, and `<name>.zip`.

    Args:
      name: The target's name.
      **kwargs: The rule's attributes.
    """
    _skill_bundle(name = name, **kwargs)
    register_target(name, kwargs)
    zip_target(name, kwargs)
