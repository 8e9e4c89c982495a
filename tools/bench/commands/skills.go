//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
)

var skillWorkloads = []workload{
	{"skills", 100, writeSkills, []string{
		"build //:skills # of `skill_set`",
		"build //:market # of `agent_plugin`, `external_plugin` and `agent_marketplace`",
		"build //:archive # of `pinned_archive`",
		"build //:large # of one `skill_bundle` that holds them all",
		"skill register agentpack-bin/skills",
		"skill status",
		"skill unregister $(ls library)",
		"skill gc",
		"init --directory=repository",
		"init --check --directory=repository # with `--check`",
	}},
	{"instruction files", 20, writeInstructions, []string{
		"build //:skill # of `instructions` and `instructions_skill`",
		"build //:desktop # of `instructions_mcpb`",
		"session preview --library agentpack-bin/skill --domains all --session one",
		"session use --library agentpack-bin/skill --domains all --session one",
		"session status --session one",
		"session off --session one",
	}},
}

func writeSkills(w workspace, size int) string {
	files := map[string]string{}
	for i := range size {
		name := fmt.Sprint("skill-", i)
		files[name+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: Use for %s.\n---\n%s\nSee [more](more.md).\n", name, prose(i, 4), prose(i, 600))
		files[name+"/more.md"] = prose(-i, 1500)
	}
	for name, content := range files {
		w.file("library/"+name, content)
		w.file("repository/skills/"+name, content)
	}
	archive := tarball(files)
	w.file("skills.tar.gz", string(archive))
	w.file("SKILL.md", "---\nname: large\ndescription: Use for all.\n---\nSee the library.\n")
	return fmt.Sprintf(`skill_set(name = "skills", srcs = glob(["library/**"]), strip_prefix = "library")
skill_bundle(name = "large", srcs = ["SKILL.md"] + glob(["library/*/more.md"]))
agent_plugin(name = "team", description = "How we work.", skills = [":skills"], version = "1.0.0")
external_plugin(name = "linters", repository = "https://git.example.com/tools.git", commit = "a" * 40)
agent_marketplace(name = "market", owner = "Example Team", plugins = [":team", ":linters"])
pinned_archive(name = "archive", archives = ["skills.tar.gz"], sha256 = "%x")
`, sha256.Sum256(archive))
}

func writeInstructions(w workspace, size int) string {
	for i := range size {
		w.file(fmt.Sprintf("team/page-%d.md", i), "# "+prose(i, 3)+"\n\n"+prose(i, 150)+"\n")
	}
	return `instructions(name = "pages", srcs = glob(["team/*"]), domains = ["review"])
instructions_skill(name = "skill", instructions = [":pages"])
instructions_mcpb(name = "desktop", instructions = [":pages"], display_name = "Team")
`
}
