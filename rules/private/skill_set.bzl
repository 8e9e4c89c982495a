"""`skill_set`: every skill below a folder."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "TOOLCHAIN_TYPE", "engine_action", "file_set")
load(":skill_register.bzl", "ALLOW_MISSING_LINKS_ATTR", "SkillsInfo", "register_target")
load(":skill_zip.bzl", "zip_target")

visibility("//rules/...")

def _skill_set_impl(ctx):
    return engine_action(
        ctx,
        kind = "skill_set",
        artifact = ctx.actions.declare_directory(ctx.label.name),
        spec = {
            "allow_missing_links": ctx.attr.allow_missing_links,
            "allow_secrets": ctx.attr.allow_secrets,
            "explicit_only": ctx.attr.explicit_only,
        },
        file_sets = {"srcs": file_set(ctx, ctx.files.srcs, ctx.attr.strip_prefix, ctx.attr.files)},
        mnemonic = "AgentpackSkillSet",
        progress_message = "Building skills %{label}",
    ) + [SkillsInfo()]

_skill_set = rule(
    implementation = _skill_set_impl,
    doc = """Builds every skill below a folder, and checks the links between them.

```starlark
skill_set(
    name = "team_skills",
    srcs = glob(["skills/**"]),
    explicit_only = ["deploy-*"],
    strip_prefix = "skills",
)
```

Each folder with a `SKILL.md`, at any depth, is checked as by `skill_bundle`. The output has them
side by side, as hosts keep them, and the paths in `allow_secrets` are paths in it. Two skills of one
name are an error. `bazel run :team_skills.register -- --host codex --host claude-code` installs them all,
and `:team_skills.zips` builds a folder with a zip of each for claude.ai.
""",
    attrs = FINDINGS_ATTRS | {
        "allow_missing_links": ALLOW_MISSING_LINKS_ATTR,
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "explicit_only": attr.string_list(doc = "Names or globs of the skills' folders that load only when the user names them."),
        "files": FILES_ATTR,
        "srcs": attr.label_list(doc = "The files of all the skills.", allow_files = True),
        "strip_prefix": STRIP_PREFIX_ATTR,
    },
    provides = [SkillsInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

def skill_set(name, **kwargs):
    """Builds every skill below a folder, and declares `<name>.register`, which installs them, and `<name>.zips`.

    Args:
      name: The target's name.
      **kwargs: The rule's attributes.
    """
    _skill_set(name = name, **kwargs)
    register_target(name, kwargs)
    zip_target(name, kwargs, is_set = True)
