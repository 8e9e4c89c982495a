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
	TooManyMembers = warning("too-many-members",
		"A bundle has 65,535 files or more, and so needs zip64, which some hosts cannot read.")
	CommandWrongPlatform = refusal("command-wrong-platform",
		"The command or entry point is built for another system than the manifest promises, or is a `#!` script on Windows.")
	CommandNotAProgram = warning("command-not-a-program",
		"The command is a file of the bundle that is neither a binary nor a `#!` script.")
	CommandInHome = warning("command-in-home",
		"The command lies in one person's home folder.")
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
	MissingDependency = warning("missing-dependency",
		"A declared runtime dependency of a Node package is not in the bundle.")
	EnvPathMissing = warning("env-path-missing",
		"A variable of the server's `env` names a path that is not in the bundle.")
	LocalesMissing = warning("locales-missing",
		"The folder of `localization.resources` is not in the bundle.")
	ArgumentMissing = refusal("argument-missing",
		"An argument of the server names a file that is not in the bundle.")
	RelativePath = warning("relative-path",
		"The command or an argument is relative, though hosts need not start a server in its folder.")
	ImageMissing = refusal("image-missing",
		"An icon or a screenshot is not in the bundle.")
	IconIsURL = warning("icon-is-url",
		"The icon is a URL, which Claude Desktop does not load.")
	VersionNotSemantic = refusal("version-not-semantic",
		"The version is not a semantic version such as `1.0.0`. Claude Desktop is reported to crash on such a bundle at every launch.")
	OverrideDropsEnv = warning("override-drops-env",
		"The `env` of a platform override replaces the general one, and lacks one of its variables.")
	RequiredWithDefault = warning("required-with-default",
		"A setting is `required`, so a host does not start the server on its default.")
	DefaultHasVariable = warning("default-has-variable",
		"The default of a setting uses a variable such as `${HOME}`, which some hosts do not expand.")
	DefaultDoesNotFit = refusal("default-does-not-fit",
		"The default of a setting has another type than the setting, or is out of its range.")
	VariableUndefined = refusal("variable-undefined",
		"The manifest uses a `${...}` that no host defines, so the server would get that text.")
	SettingStaysLiteral = warning("setting-stays-literal",
		"A `${user_config.KEY}` reaches the server as that text when the setting is unset, empty or a list.")
	SettingGarbled = warning("setting-garbled",
		"A password or default is placed where hosts garble `$$` and `$&`.")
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
)
