package finding

// The findings of skills and instructions.
var (
	SkillUnknownKey = warning("skill-unknown-key",
		"The front matter has a key that neither the Agent Skills format nor Claude Code defines.")
	SkillDescriptionCut = warning("skill-description-cut",
		"An unquoted description holds ` #`, so YAML takes the rest of it for a comment.")
	SkillLong = warning("skill-long",
		"`SKILL.md` has 500 lines or more, and a host loads all of them.")
	SkillExplicitOnOneHost = warning("skill-explicit-on-one-host",
		"The skill is explicit-only on just one of Codex and Claude Code.")
	SkillLinkMissing = refusal("skill-link-missing",
		"A Markdown link names a file that is not in the skill. `allow_missing_links` allows single targets.")
	SkillNeedsAction = warning("skill-needs-action",
		"A registration is damaged, or something that agentpack did not make is in its place.")
	SkillOnOtherHost = warning("skill-on-other-host",
		"`--host` was left out, and the skill is registered only for another host than the default.")
	InstructionsNoDefault = warning("instructions-no-default",
		"A library has neither `default_domains` nor a `core` item, so a request that names no domain gets nothing.")
)
