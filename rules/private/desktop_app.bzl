"""A desktop application, written out."""

load(":action.bzl", "ALLOW_SECRETS_ATTR", "FILES_ATTR", "FINDINGS_ATTRS", "STRIP_PREFIX_ATTR", "file_set", "findings_policy")
load(":apt_source.bzl", "AptSourceInfo")
load(":desktop_app_info.bzl", "DesktopAppInfo")

visibility("//rules/...")

_FORWARDED = [
    "allow_secrets",
    "architectures",
    "command",
    "dconf",
    "electron",
    "extra_packages",
    "folders",
    "links",
    "modes",
    "original_home",
    "package",
    "paths",
    "title",
    "window_class",
    "working_directory",
]

def _desktop_app_impl(ctx):
    sources = [source[AptSourceInfo] for source in ctx.attr.sources]
    spec = {name: getattr(ctx.attr, name) for name in _FORWARDED}
    spec["sources"] = [source.spec for source in sources]
    file_sets = {"key %d" % index: source.key for index, source in enumerate(sources)}
    file_sets["app"] = file_set(ctx, ctx.files.home, ctx.attr.strip_prefix, ctx.attr.files)
    return [DesktopAppInfo(file_sets = file_sets, policy = findings_policy(ctx), private = False, spec = {"declared": spec})]

desktop_app = rule(
    implementation = _desktop_app_impl,
    doc = """A desktop application and the files that it starts with, in a form that can be reviewed.

```starlark
desktop_app(
    name = "mousepad_app",
    command = ["mousepad", "~/Documents/todo.txt"],
    home = glob(["mousepad/home/**"]),
    package = "mousepad",
    strip_prefix = "mousepad/home",
    window_class = "Mousepad",
)
```

The `desktop_env` that uses it checks these attributes and makes the bundle. A private key or a
token in `home`, `dconf` or `command` is an error.
""",
    attrs = FINDINGS_ATTRS | {
        "allow_secrets": ALLOW_SECRETS_ATTR,
        "architectures": attr.string_list(
            doc = "Where the package runs: `amd64`, `arm64` or both. The default is both for the Ubuntu archive, `amd64` with `sources`, and the file's for a `.deb`.",
        ),
        "command": attr.string_list(
            doc = "The program and its arguments, which no shell interprets. `~` is the computer's home as a whole word, before a `/` at the start of one, or in those places after the first `=`. A backslash before it keeps the tilde.",
            mandatory = True,
        ),
        "dconf": attr.string_dict(
            doc = "Settings that are written at the first start, and again at a reset: a full key, such as `/org/xfce/mousepad/preferences/view/word-wrap`, to its value as `dconf read` prints it.",
        ),
        "electron": attr.bool(doc = "Whether it is an Electron application, which needs `--no-sandbox` on the computer."),
        "extra_packages": attr.string_list(doc = "More packages to install. apt leaves out what a package only recommends."),
        "files": FILES_ATTR,
        "folders": attr.string_list(doc = "Empty folders of the seed, relative to the home. Bazel cannot carry them in `home`."),
        "home": attr.label_list(doc = "The seed: files that are put into the computer's home, at their path below `strip_prefix`.", allow_files = True),
        "links": attr.string_dict(doc = "Symbolic links of the seed: a path in the home, to its target as `ln -s` takes it. `~/` is the home. Bazel cannot carry them in `home`."),
        "modes": attr.string_dict(
            doc = "A seed file's path in the home, to its octal mode, such as `0600`. Otherwise a file has 0644, or 0755 if it starts like a script or a program.",
        ),
        "original_home": attr.string(
            doc = "The home in which the files were made, such as `/home/ada`. In text files, solutions, `dconf` and `command` it becomes the computer's.",
        ),
        "package": attr.string(doc = "The Debian package: from the Ubuntu 24.04 archive, from `sources`, or from the environment's `package_url`.", mandatory = True),
        "paths": attr.string_list(
            doc = "The folders and files, relative to the home, that the application owns: checks can read them, and a reset restores them. The default is the folders of the files in `home` and of `links`, and `folders`.",
        ),
        "sources": attr.label_list(doc = "Vendor repositories. `package` is taken from the release of the first.", providers = [AptSourceInfo]),
        "strip_prefix": STRIP_PREFIX_ATTR,
        "title": attr.string(doc = "What people call the application. The default is the environment's name."),
        "window_class": attr.string(doc = "The second string that `xprop WM_CLASS` prints for its main window. It is ready once such a window is in the taskbar.", mandatory = True),
        "working_directory": attr.string(doc = "Where it starts: absolute, or relative to the home. The default, and the fallback for a missing folder, is the home."),
    },
    provides = [DesktopAppInfo],
)
