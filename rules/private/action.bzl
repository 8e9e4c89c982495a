"""The one way in which a rule calls the engine. engine/internal/action reads what this writes."""

load(":agentpack_info.bzl", "AgentpackInfo", "generating_targets", "is_private", "privacy_marker")

visibility("//rules/...")

TOOLCHAIN_TYPE = Label("//rules:toolchain_type")

# One engine process serves every kind of action.
_WORKER = {
    "requires-worker-protocol": "json",
    "supports-multiplex-sandboxing": "1",
    "supports-multiplex-workers": "1",
    "worker-key-mnemonic": "Agentpack",
}
_SHAREABLE = _WORKER | {"supports-path-mapping": "1"}
_UNCACHED = _WORKER | {"no-cache": "1"}
_PRIVATE = _UNCACHED | {"no-remote": "1"}

# A download runs in a process of its own, which gets the variables of --action_env.
_NETWORK = {"requires-network": "1"}

_ASCII = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

STRIP_PREFIX_ATTR = attr.string(
    doc = "Folder, relative to the package, that is cut from the files' paths. With a leading `/` it is relative to the repository.",
)

FILES_ATTR = attr.label_keyed_string_dict(
    doc = "More files, each with the path it gets: for names that `glob` cannot carry and files of other packages. A path that ends in `/` is a folder to put the target's files in, by their base names. With `/**` at its end they keep their paths below that target's package.",
    allow_files = True,
)

ALLOW_SECRETS_ATTR = attr.string_list(
    doc = "Paths or globs of files that may ship although they look like a private key or a token.",
)

FINDINGS_ATTRS = {
    "allow": attr.string_list(doc = "Names of [findings](findings.md) to silence, or to build despite."),
    "fail_on_warning": attr.bool(doc = "Make every warning that is not in `allow` an error."),
}

def findings_policy(ctx):
    """Returns FINDINGS_ATTRS as a value for a spec, for a rule whose checks run in another rule's action."""
    return {"allow": ctx.attr.allow, "fail_on_warning": ctx.attr.fail_on_warning}

def label_text(label):
    """Returns a label as its user writes it, for messages."""
    return "%s//%s:%s" % ("@" + label.repo_name if label.repo_name else "", label.package, label.name)

def _lost_runfiles(target, taken):
    """Returns the runfiles of a program that are not among the taken files."""
    info = target[DefaultInfo]
    runfiles = info.default_runfiles.files.to_list() if info.default_runfiles else []

    # A filegroup does not say that it holds a program, but a program is one of its own runfiles.
    own = {file: True for file in info.files.to_list() if not file.is_source}
    return [file for file in runfiles if file not in taken] if any([file in own for file in runfiles]) else []

def file_set(ctx, srcs, strip_prefix = "", files = {}):
    """Describes the files that a target takes in; the engine works out their paths.

    The set is private if one of its files is, and it notes programs that would lose their runfiles.

    Args:
      ctx: The context of the rule that declares them.
      srcs: A list of Files, placed by their path below the package and `strip_prefix`.
      strip_prefix: See STRIP_PREFIX_ATTR.
      files: Target to path; see FILES_ATTR.

    Returns:
      A value for `engine_action`, which may travel in a provider.
    """
    lines = ["owner=" + label_text(ctx.label), "package=" + ctx.label.package, "strip_prefix=" + json.encode(strip_prefix)]
    if getattr(ctx.attr, "allow", None) or getattr(ctx.attr, "fail_on_warning", False):
        lines.append("owner_policy=" + json.encode(findings_policy(ctx)))
    all_files = srcs + [file for target in files for file in target[DefaultInfo].files.to_list()]
    targets = generating_targets(ctx, all_files)
    taken = {file: True for file in all_files} if targets else {}
    for target in targets:
        lost = _lost_runfiles(target, taken)
        if lost:
            lines.append("lost_runfile=" + json.encode([label_text(target.label), lost[0].short_path]))
    return struct(
        lines = tuple(lines),
        mapped = tuple([struct(files = target[DefaultInfo].files, package = target.label.package, path = path) for target, path in files.items()]),
        private = any([is_private(target) for target in targets]),
        srcs = depset(srcs),
    )

def _file_lines(file):
    name = file.short_path
    if name.startswith("../"):
        name = name.split("/", 2)[2]
    return ["name=" + name, ("folder=" if file.is_directory else "file=") + file.path]

def _names_are_ascii(file_sets):
    for files in file_sets.values():
        names = [file.short_path for file in files.srcs.to_list()] + [mapped.path for mapped in files.mapped]
        if any([char not in _ASCII for char in "".join(names).elems()]):
            return False
    return True

def engine_action(ctx, kind, artifact, spec, file_sets, mnemonic, progress_message, private = False, network = False):
    """Registers the action that makes an artifact, its digest and its report.

    Args:
      ctx: The rule context. The rule has FINDINGS_ATTRS, and lists TOOLCHAIN_TYPE in `toolchains`.
      kind: The builder's name in the engine.
      artifact: The declared file or directory.
      spec: The attributes, as anything that `json.encode` takes.
      file_sets: Id to `file_set`.
      mnemonic: The action's mnemonic, starting with `Agentpack`.
      progress_message: What Bazel shows meanwhile.
      private: Whether to keep the action off remote executors and out of every Bazel cache. It is
        also kept so if one of the file sets is private.
      network: Whether the action downloads. Its spec and files must then fix its result by hashes.

    Returns:
      The providers DefaultInfo, OutputGroupInfo and AgentpackInfo, in a list.
    """
    private = private or any([files.private for files in file_sets.values()])
    digest = ctx.actions.declare_file(ctx.label.name + ".digest")
    report = ctx.actions.declare_file(ctx.label.name + ".report.json")

    # Each line has a key, so that no file name can read as a flag or a param file.
    args = ctx.actions.args()
    args.use_param_file("@%s", use_always = True)
    args.set_param_file_format("multiline")
    args.add("kind=" + kind)
    args.add("label=" + label_text(ctx.label))
    args.add("spec=" + json.encode(spec))
    if ctx.attr.allow:
        args.add("allow=" + json.encode(ctx.attr.allow))
    if ctx.attr.fail_on_warning:
        args.add("fail_on_warning=")
    if private:
        args.add("private=")
    args.add_all([artifact], format_each = "artifact=%s", expand_directories = False)
    args.add(digest, format = "digest=%s")
    args.add(report, format = "report=%s")

    inputs = []
    for id, files in file_sets.items():
        args.add("set=" + id)
        args.add_all(files.lines)
        args.add_all(files.srcs, map_each = _file_lines, expand_directories = False)
        inputs.append(files.srcs)
        for mapped in files.mapped:
            args.add("as=" + json.encode([mapped.path, mapped.package]))
            args.add_all(mapped.files, map_each = _file_lines, expand_directories = False)
            inputs.append(mapped.files)

    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    requirements = _PRIVATE if private else _SHAREABLE
    if getattr(toolchain, "caches_garble_names", False) and artifact.is_directory and not private and "no-cache" not in ctx.attr.tags:
        if _names_are_ascii(file_sets):
            # Names inside a capture or a generated folder are seen by the engine alone.
            args.add("expect_ascii_names=")
        else:
            requirements = _UNCACHED
    if network:
        requirements = _NETWORK | {key: value for key, value in requirements.items() if key.startswith("no-")}

    ctx.actions.run(
        executable = toolchain.engine,
        toolchain = TOOLCHAIN_TYPE,
        arguments = ["action", args],
        inputs = depset(transitive = inputs),
        outputs = [artifact, digest, report],
        execution_requirements = requirements,
        mnemonic = mnemonic,
        progress_message = progress_message,
        use_default_shell_env = network,
    )
    groups = {"digest": depset([digest]), "report": depset([report])}
    if private:
        groups["_validation"] = depset([privacy_marker(ctx)])
    return [
        DefaultInfo(files = depset([artifact])),
        OutputGroupInfo(**groups),
        AgentpackInfo(artifact = artifact, digest = digest, private = private, report = report),
    ]
