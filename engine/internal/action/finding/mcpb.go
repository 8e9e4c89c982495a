package finding

// The findings of MCP bundles.
var (
	ExcludeUnused = warning("exclude-unused",
		"A pattern of `exclude` matches no file.")
	ExecutableUnused = warning("executable-unused",
		"A pattern of `executables` or `--executable` matches no file of the bundle.")
	McpbignoreNotApplied = warning("mcpbignore-not-applied",
		"A `.mcpbignore` is packed as a file, since `default_excludes` is off.")
	McpbignoreHitsDependency = warning("mcpbignore-hits-dependency",
		"A line of `.mcpbignore` also leaves out files of packages in `node_modules`.")
	MemberTooLarge = warning("member-too-large",
		"A file of a bundle is over 512 MiB, which Claude Desktop is reported to refuse.")
	TooManyMembers = refusal("too-many-members",
		"A bundle has 65,535 files or more, and so needs zip64, which the official `mcpb unpack` cannot read.")
	CommandWrongPlatform = refusal("command-wrong-platform",
		"The command or entry point is built for another system than the manifest promises, or is a `#!` script on Windows.")
	CommandNotAProgram = warning("command-not-a-program",
		"The command is a file of the bundle that is neither a binary nor a `#!` script.")
	CommandInHome = refusal("command-in-home",
		"The command, or the script that it starts, lies in one person's home folder.")
	CommandInVirtualEnvironment = refusal("command-in-virtual-environment",
		"The command lies in a Python virtual environment, which works only on the machine that made it.")
	CommandMissing = refusal("command-missing",
		"The command names a file that is not in the bundle.")
	CommandBarePython = warning("command-bare-python",
		"The command is `python`, which macOS and many Linux systems lack.")
	NativeAddon = warning("native-addon",
		"A bundle has `.node` add-ons, which the Node of a host may refuse to load.")
	ExtensionWrongPlatform = refusal("extension-wrong-platform",
		"A Python package has extension modules, but none for a platform that the manifest promises.")
	ExtensionOnePython = warning("extension-one-python",
		"An extension module loads in one version of Python only.")
	NameNotPortable = refusal("name-not-portable",
		"Windows or macOS cannot hold a name in the bundle, or takes two names for the same.")
	VirtualEnvironment = warning("virtual-environment",
		"A bundle holds a Python virtual environment, which points at the machine that made it.")
	Bytecode = warning("bytecode",
		"A bundle holds `__pycache__`, which differs between machines.")
	UVWithPackages = warning("uv-with-packages",
		"A uv server ships installed packages, although the host installs them.")
	DevDependenciesPacked = warning("dev-dependencies-packed",
		"A bundle holds Node packages that only `devDependencies` lead to.")
	DevDependenciesPruned = warning("dev-dependencies-pruned",
		"`mcpb pack` left out development packages, which the official packer keeps.")
	PnpmLinks = refusal("pnpm-links",
		"A package would not find its dependency, since pnpm's layout needs links.")
	PnpmDuplicates = warning("pnpm-duplicates",
		"pnpm's layout puts packages into a bundle more than once.")
	MissingDependency = refusal("missing-dependency",
		"A declared runtime dependency is not in the bundle.")
	EnvPathMissing = warning("env-path-missing",
		"A variable of the server's `env` names a path that is not in the bundle.")
	LocalesMissing = refusal("locales-missing",
		"The folder of `localization.resources` is not in the bundle.")
	ArgumentMissing = refusal("argument-missing",
		"An argument of the server names a file that is not in the bundle.")
	RelativePath = warning("relative-path",
		"The command or an argument is relative, though hosts need not start a server in its folder.")
	RelativeScript = refusal("relative-script",
		"Node or Python is given its script by a relative path, and hosts do not start a server in its folder.")
	ImageMissing = refusal("image-missing",
		"An icon or a screenshot is not in the bundle.")
	IconIsURL = warning("icon-is-url",
		"The icon is a URL, which Claude Desktop does not load.")
	VersionNotSemantic = refusal("version-not-semantic",
		"The version is not a semantic version such as `1.0.0`. Claude Desktop is reported to crash on such a bundle at every launch.")
	OverrideDropsEnv = warning("override-drops-env",
		"The `env` of a platform override replaces the general one, and lacks one of its variables.")
	OverrideDropsSetting = refusal("override-drops-setting",
		"The `env` of a platform override lacks the variable by which a setting reaches the server.")
	RequiredWithDefault = warning("required-with-default",
		"A setting is `required`, so a host does not start the server on its default.")
	DefaultHasVariable = warning("default-has-variable",
		"The default of a setting uses a variable such as `${HOME}`, which some hosts do not expand.")
	DefaultDoesNotFit = refusal("default-does-not-fit",
		"The default of a setting has another type than the setting, or is out of its range.")
	VariableUndefined = refusal("variable-undefined",
		"The manifest uses a `${...}` that no host defines, so the server would get that text.")
	SettingStaysLiteral = warning("setting-stays-literal",
		"A `${user_config.KEY}` reaches the server as that text when the setting is unset or empty.")
	ListStaysLiteral = refusal("list-stays-literal",
		"A `multiple` setting is used in `env` or within a longer argument, where hosts never expand it.")
	DefaultGarbled = refusal("default-garbled",
		"A default with `$$` or `$&` is placed where hosts garble those.")
	SettingGarbled = warning("setting-garbled",
		"A password is placed where hosts garble `$$` and `$&`.")
	ToolsNotListed = warning("tools-not-listed",
		"The server has tools, and the manifest lists none.")
	ToolsDiffer = refusal("tools-differ",
		"The tools of the running server are not those of its manifest.")
	SelfSigned = warning("self-signed",
		"A signature was made with a certificate that nobody vouches for.")
	SignatureNotDeclared = warning("signature-not-declared",
		"A signature is not declared as the zip's comment, so strict installers refuse the bundle.")
	CertificateIgnored = warning("certificate-ignored",
		"`--self-signed` was given together with a certificate or a key, which it does not use.")
	AddonMissingPlatform = refusal("addon-missing-platform",
		"A Node package that the server needs has add-ons, but none for a platform that the manifest promises.")
	OptionalAddonMissingPlatform = warning("optional-addon-missing-platform",
		"As `addon-missing-platform`, for a package that only optional or development dependencies lead to.")
	CPUMissing = warning("cpu-missing",
		"The command or a package is built for a system, but not for a CPU that is common there.")
	EntryPointMissing = refusal("entry-point-missing",
		"The entry point, which the command starts, is not in the bundle.")
	EntryPointUnused = warning("entry-point-unused",
		"The entry point is not in the bundle, and the command does not name it.")
	ScreenshotIsFolder = warning("screenshot-is-folder",
		"`screenshots` names a folder, where hosts expect an image.")
	DevDependencyImported = warning("dev-dependency-imported",
		"The server may import a package that is only in `devDependencies`, and is not in the bundle.")
	ImportMissing = refusal("import-missing",
		"Every start of the server imports a file or a package that is not in the bundle.")
	ImportNotShipped = warning("import-not-shipped",
		"The server may import a file that is not in the bundle, or a package that is neither there nor declared.")
	ModuleTypeMissing = warning("module-type-missing",
		"A `.js` file uses `import` with no `\"type\": \"module\"`, and the manifest promises a Node that then fails.")
	ModuleTypeWrong = refusal("module-type-wrong",
		"A `.js` file uses `import`, and its `package.json` says that it is CommonJS.")
	BuildDoesMore = refusal("build-does-more",
		"The build of a TypeScript project does more than compile and copy. Allowing this compiles it without the rest.")
	ProjectFileMissing = refusal("project-file-missing",
		"`pyproject.toml` names a file that is not in the bundle, such as its README, so uv cannot build the project.")
	PythonTypeWithUV = warning("python-type-with-uv",
		"The command is `uv`, but the server's type is `python`, for which hosts provide no uv.")
	RangeNotSemver = warning("range-not-semver",
		"A range of versions in `compatibility` is not in npm's syntax, as `>=3.10,<3.15` is not.")
	VersionDrift = warning("version-drift",
		"The manifest's version is not that of the `package.json` or `pyproject.toml` beside it.")
	VersionControlFolder = refusal("version-control-folder",
		"A bundle would hold `.git` or the folder of another version control system.")
	DeveloperSettings = refusal("developer-settings",
		"A bundle would hold a developer's own settings, such as `.mcp.json`, in which people keep passwords.")
	InstallerLeftover = warning("installer-leftover",
		"A bundle holds files that npm or pip wrote for one installation, so one lock can give two digests.")
	InstallScriptNotRun = warning("install-script-not-run",
		"A package from a lock file has an install script, and none is run.")
	PackageWrongPlatform = refusal("package-wrong-platform",
		"A locked package has no wheel or does not run on a platform that is promised.")
	LocalPackage = refusal("local-package",
		"A Python lock has a package that is a folder of source code, of which no wheel is built.")
	LockOutOfDate = refusal("lock-out-of-date",
		"A project has a dependency or a patch that its lock was not made for.")
	AddonNotBuilt = refusal("addon-not-built",
		"A Node package that the server needs gets its add-on from an install script, and has none.")
	PatchesNotApplied = refusal("patches-not-applied",
		"A project uses patch-package, and its `npm_packages` names no `patches`.")
	SeveralLocks = warning("several-locks",
		"A folder has the locks of several installers, and its `package.json` names none of them.")
	PythonNarrowed = warning("python-narrowed",
		"The manifest allows versions of Python that the locked packages do not serve, so the bundle promises fewer.")
	PythonNotServed = refusal("python-not-served",
		"The manifest allows no version of Python that the locked packages serve.")
	WheelsOverlap = warning("wheels-overlap",
		"Two wheels have different files at one path.")
	WeakHash = warning("weak-hash",
		"A lock pins a package by SHA-1 alone.")
	HostPackages = refusal("host-packages",
		"A Python server imports a module that its bundle lacks. Allowing this lets `mcpb check` use this machine's packages.")
	PromptsDiffer = refusal("prompts-differ",
		"The prompts of the running server are not those of its manifest. Claude Desktop is reported to block one that is not listed.")
	PromptTextDiffers = refusal("prompt-text-differs",
		"The text of a prompt is not the manifest's, for which Claude Desktop is reported to refuse it.")
	PromptNotRead = warning("prompt-not-read",
		"The server did not give a prompt as one text when its arguments were placeholders.")
	ManifestPlaceholder = warning("manifest-placeholder",
		"`mcpb init` made up a version, a description or an author, as the project has none.")
)
