package finding

// The findings of skills.
var (
	SkillExplicitDefeated = refusal("skill-explicit-defeated",
		"The skill is meant to be explicit-only, but something in it makes a host offer it, or a skill within it, to the model.")
	SkillNotInvocable = refusal("skill-not-invocable",
		"Nobody can invoke the skill in Claude Code: it is explicit-only and has `user-invocable: false`, or its folder is named `synced`.")
	SkillExampleRuns = refusal("skill-example-runs",
		"A block of code in `SKILL.md` shows Claude Code's syntax for running a command. Claude Code runs it, and fails the skill if that needs permission.")
	SkillLinkMissing = refusal("skill-link-missing",
		"A Markdown link names a file that is not in the skill or its set. `allow_missing_links` allows single targets.")
	SkillNotLoaded = refusal("skill-not-loaded",
		"A host would not load a skill of a set or a plugin's folder: its `SKILL.md` is spelled otherwise, or has no usable front matter.")
	SkillFrontMatterCut = refusal("skill-front-matter-cut",
		"A line of the front matter holds `---`. Claude Code ends the front matter there, and loses the keys or text after it.")
	SkillHostRewrites = warning("skill-host-rewrites",
		"Claude Code changes `SKILL.md` on loading it: it puts an argument for `$1`, runs a command, or ends the front matter at `---` in its last comment.")
	SkillSettingsIgnored = refusal("skill-settings-ignored",
		"`agents/openai.yaml` is invalid or has a field of the wrong type, so Codex ignores all of it.")
	SkillNested = warning("skill-nested",
		"There is another `SKILL.md` below the skill, which Codex takes for a skill of its own.")
	SkillOffFormat = warning("skill-off-format",
		"Both hosts load the front matter, but the Agent Skills format does not allow it, so another host may not.")
	SkillNameUnlikeFolder = warning("skill-name-unlike-folder",
		"The `name` in `SKILL.md`, which Codex goes by, is not the folder's, which Claude Code goes by.")
	SkillUnknownKey = warning("skill-unknown-key",
		"The front matter has a key that neither the Agent Skills format nor Claude Code defines.")
	SkillDescriptionCut = refusal("skill-description-cut",
		"An unquoted description holds a word such as `#news`, so YAML takes the rest of it for a comment.")
	SkillDescriptionComment = warning("skill-description-comment",
		"An unquoted description is followed by ` # `, which starts a comment that hosts do not get.")
	SkillUploadDoubtful = warning("skill-upload-doubtful",
		"A skill's zip has what claude.ai is reported to refuse: `claude` in the name, a tag in the description, a key outside the format, or a second `SKILL.md`.")
	SkillLong = warning("skill-long",
		"`SKILL.md` has 500 lines or more, and a host loads all of them.")
	SkillExplicitOnOneHost = warning("skill-explicit-on-one-host",
		"The skill is explicit-only on just one of Codex and Claude Code.")
	SkillSetStrayFile = warning("skill-set-stray-file",
		"A file of a `skill_set` is in no skill's folder, and is left out.")
	SkillSetTooLarge = warning("skill-set-too-large",
		"The names and descriptions of a set or a plugin come to over 20,000 characters, so hosts would drop some from the model's list.")
)

// The findings of registration.
var (
	SkillFromOtherRepository = refusal("skill-from-other-repository",
		"`skill register` would replace a different skill of the same name that came from another repository.")
	SkillNeedsAction = warning("skill-needs-action",
		"A registration is damaged, or something that agentpack did not make is in its place.")
	SkillOnOtherHost = warning("skill-on-other-host",
		"`--host` was left out, and the skill is registered only for another host than the default.")
	SkillImplicitOnGemini = warning("skill-implicit-on-gemini",
		"An explicit-only skill is registered for Codex, and the user also has Gemini CLI, which reads that folder and honours neither switch.")
)

// The findings of instructions and plugins.
var (
	InstructionsNoDefault = warning("instructions-no-default",
		"A library has neither `default_domains` nor a `core` item, so a request that names no domain gets nothing.")
	PluginNotLoaded = refusal("plugin-not-loaded",
		"A manifest, hook, server or option has a form for which a host refuses the plugin, or drops that part.")
	PluginPathMissing = refusal("plugin-path-missing",
		"A manifest, hook, server, skill, command or subagent names a path of the plugin that is not in it. `allow_missing_links` allows single paths.")
	PluginSecretWritten = refusal("plugin-secret-written",
		"A server's entry would hold a credential: `server_config` or a default sets a sensitive option, or a password, token or key is written out.")
	PluginCannotStart = refusal("plugin-cannot-start",
		"A hook or a server runs a file that is not executable, or a bundle needs another program, arguments or variables on one of its systems.")
	PluginSkillCut = refusal("plugin-skill-cut",
		"The plugin has a `plugin.json` of the Agent Plugins format, with which Codex cuts a `SKILL.md` at about 8,000 bytes.")
	PluginServerClash = refusal("plugin-server-clash",
		"Two plugins of a marketplace have different servers of one name, and Codex has one list of servers for all plugins.")
	PluginServerTwice = warning("plugin-server-twice",
		"Two plugins of a marketplace start a server of one name alike, each from its own files, and Codex keeps one of them.")
	PluginServerLeftOut = warning("plugin-server-left-out",
		"Codex or Gemini CLI cannot be told how to start a server, so it gets the plugin without that one.")
	PluginServerPlatform = warning("plugin-server-platform",
		"A server runs only on some systems, or its interpreter has another name on one, which a plugin's manifests cannot say.")
	PluginModeLost = warning("plugin-mode-lost",
		"A file that is executable in its bundle, or lies in `bin/`, is not so in the plugin, since it is neither a native program nor a `#!` script.")
	PluginToolNameLong = warning("plugin-tool-name-long",
		"Claude Code's name for a tool, `mcp__plugin_PLUGIN_SERVER__TOOL`, is over the 64 characters that models' APIs are reported to take.")
)
