"""The public provider of every artifact, and how privacy passes from target to target."""

visibility("//rules/...")

AgentpackInfo = provider(
    doc = """What every rule that builds an artifact provides, for use in rules of your own.

```starlark
def _upload_impl(ctx):
    info = ctx.attr.src[AgentpackInfo]
    if info.private:
        fail("%s holds a private capture" % ctx.attr.src.label)
```

If an action of yours reads a private artifact, give it the execution requirements `no-cache` and
`no-remote`. Our rules treat all that is made from a private artifact as private, through any rules
in between. They do the same for a target of yours that provides this with `private = True`, if
they are given it directly.
""",
    fields = {
        "artifact": "The folder or archive, as a `File`.",
        "digest": "A `File` with the artifact's digest, as `sha256:<hex>` and a newline.",
        "private": "Whether it is made from somebody's own files, and must reach no remote executor and no shared cache.",
        "report": "A `File` with the report, in JSON.",
    },
)

_MARKER_SUFFIX = ".agentpack-private"

def privacy_marker(ctx):
    """Returns an empty file for the `_validation` output group of a private target.

    A filegroup or a genrule drops the providers of its sources, but Bazel passes that output
    group on through every rule.

    Args:
      ctx: The rule context.

    Returns:
      The File.
    """
    marker = ctx.actions.declare_file(ctx.label.name + _MARKER_SUFFIX)
    ctx.actions.write(marker, "")
    return marker

def is_private(target):
    """Returns whether a target is private, or depends on one of ours that is.

    Args:
      target: A dependency of the rule.

    Returns:
      A bool.
    """
    if AgentpackInfo in target and getattr(target[AgentpackInfo], "private", False):
        return True
    markers = getattr(target[OutputGroupInfo], "_validation", None) if OutputGroupInfo in target else None
    return bool(markers) and any([file.basename.endswith(_MARKER_SUFFIX) for file in markers.to_list()])

def generating_targets(ctx, files):
    """Returns the rule's dependencies that supply a generated file among these.

    Args:
      ctx: The rule context.
      files: A list of Files.

    Returns:
      A list of Targets, which is empty if all the files are sources.
    """
    generated = {file: True for file in files if not file.is_source}
    if not generated:
        return []
    targets = []
    for name in dir(ctx.attr):
        value = getattr(ctx.attr, name, None)
        for target in value if type(value) in ("list", "dict") else [value]:
            if type(target) == "Target" and any([file in generated for file in target[DefaultInfo].files.to_list()]):
                targets.append(target)
    return targets
