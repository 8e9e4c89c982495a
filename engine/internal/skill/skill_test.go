package skill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const header = "---\nname: demo\ndescription: Does a thing.\n---\n"

func planOf(t testing.TB, files map[string]string) *tree.Plan {
	t.Helper()
	plan := new(tree.Plan)
	for path, content := range files {
		require.NoError(t, plan.Add(path, tree.Text(content), path))
	}
	return plan
}

func contents(t testing.TB, skill *Skill) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, entry := range skill.Files.Entries() {
		data, err := entry.Source.Read(maxTextBytes)
		require.NoError(t, err)
		files[entry.Path] = string(data)
	}
	return files
}

func alone(t testing.TB, skill *Skill) *Set {
	set := new(Set)
	require.NoError(t, set.Add(skill, "the test"))
	return set
}

func withKeys(lines string) string { return strings.TrimSuffix(header, "---\n") + lines + "\n---\n" }

func TestFrontMatterIsRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"", "must start with front matter"},
		{"\n" + header, "must start with front matter"},
		{"---\nname: demo\n", "never ends"},
		{"---\n---\n", "has no description"},
		{"---\n- demo\n---\n", `lines of "key: value"`},
		{"---\nname: demo\ndescription:\n---\n", "has no description"},
		{"---\nname: demo\ndescription: ' '\n---\n", "has no description"},
		{"---\nname: demo\ndescription: Use when: asked\n  or: not\n---\n", "line 3: mapping values are not allowed in this context; put quotes"},
		{"---\nname: demo\ndescription:\u00a0d\n---\n", "line 3 has a no-break space"},
		{withKeys("name: again"), "line 4: name: it is given twice"},
		{withKeys("metadata: text"), "line 4: metadata: it must be a map"},
		{withKeys("disable-model-invocation: maybe"), "true or false"},
		{header + "caf\xe9", "not UTF-8"},
	} {
		_, err := Load(planOf(t, map[string]string{MainFile: c[0]}), Options{}, new(finding.List))
		assert.ErrorContains(t, err, c[1], "%q", c[0])
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"a", "pdf-2", strings.Repeat("a", 64)} {
		assert.NoError(t, CheckName(name))
	}
	for _, name := range []string{"", "-a", "a-", "a--b", "aBc", "café", "a/b", "a.b", "..", strings.Repeat("a", 65)} {
		assert.Error(t, CheckName(name), name)
	}
}

func TestMisplacedMainFileIsPointedOut(t *testing.T) {
	for path, want := range map[string]string{"skill.md": "rename skill.md", "demo/SKILL.md": "strip_prefix", "a.md": "there is no SKILL.md"} {
		_, err := Load(planOf(t, map[string]string{path: header}), Options{}, new(finding.List))
		assert.ErrorContains(t, err, want)
	}
}

func TestFilesSavedOnWindowsGiveTheSameSkill(t *testing.T) {
	clean := map[string]string{
		MainFile: header + "voilà\n", "references/a.md": "a\nb\n", "scripts/run": "#!/bin/sh\ntrue\n", codexFile: "interface: {}\n",
	}
	saved := map[string]string{".DS_Store": "x", ".hg/store": "x", ".sl/store": "x", "_darcs/format": "x", "scripts/__pycache__/a.pyc": "x"}
	for path, content := range clean {
		saved[path] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	for path, content := range map[string]string{"assets/table.csv": "\ufeffa,b\r\n", "assets/latin1.md": "caf\xe9\r\n"} {
		clean[path], saved[path] = content, content
	}
	clean["references/cr.md"], saved["references/cr.md"] = "a\nb\n", "a\rb\r"
	skill, err := Load(planOf(t, saved), Options{}, new(finding.List))
	require.NoError(t, err)
	assert.Equal(t, clean, contents(t, skill))
	assert.Equal(t, []string{".DS_Store", ".hg/store", ".sl/store", "_darcs/format", "scripts/__pycache__/a.pyc"}, skill.LeftOut)
}

func TestExplicitOnlySetsBothSwitches(t *testing.T) {
	const policy = "policy:\n  allow_implicit_invocation: false\n"
	for settings, want := range map[string]string{
		"":                               policy,
		"policy:\n":                      policy,
		policy:                           policy,
		"policy:\n  products: [codex]\n": "policy:\n  products: [codex]\n  allow_implicit_invocation: false\n",
		"# ours\ninterface:\n  display_name: D\n": "# ours\ninterface:\n  display_name: D\n" + policy,
	} {
		skill, err := Load(planOf(t, map[string]string{MainFile: withKeys("# a comment") + "body\n---\n", codexFile: settings}), Options{ExplicitOnly: true}, new(finding.List))
		require.NoError(t, err)
		assert.Equal(t, map[string]string{
			MainFile: withKeys("# a comment\ndisable-model-invocation: true") + "body\n---\n", codexFile: want,
		}, contents(t, skill))
		assert.True(t, skill.Report().ExplicitOnly)
	}
}

func TestExplicitOnlyDoesNotOverruleTheFiles(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"disable-model-invocation is false": {MainFile: withKeys("disable-model-invocation: false")},
		"allow_implicit_invocation is true": {MainFile: header, codexFile: "policy: {allow_implicit_invocation: true}"},
		"policy: it must be a map":          {MainFile: header, codexFile: "policy: strict"},
		"to true in it yourself":            {MainFile: "---\n{name: demo, description: d}\n---\n"},
	} {
		_, err := Load(planOf(t, files), Options{ExplicitOnly: true}, new(finding.List))
		assert.ErrorContains(t, err, want)
	}
}

func TestAdviceIsAWarning(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: demo\ndescription: Post it # when asked\n---\n": `takes "# when asked" for a comment.*\[skill-description-comment\]`,
		withKeys("compatibility: " + strings.Repeat("x", 501)):      "write 1 to 500",
		withKeys("license: 2"):                       `write "2"`,
		"---\nname: my_skill\ndescription: d\n---\n": `"my_skill" cannot name a skill`,
		withKeys("licence: MIT"):                     `key "licence".*\[skill-unknown-key\]`,
		withKeys("disable-model-invocation: true"):   `on just one of Codex and Claude Code.*\[skill-explicit-on-one-host\]`,
		header + strings.Repeat("line\n", 500):       "has 504 lines",
	} {
		findings := new(finding.List)
		_, err := Load(planOf(t, map[string]string{MainFile: content}), Options{}, findings)
		require.NoError(t, err)
		require.Len(t, findings.Warnings(), 1)
		assert.Regexp(t, want, findings.Warnings()[0])
	}
}

func TestWhatIsKnownToBeLostIsAnError(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"skill-description-cut":  {"demo/" + MainFile: "---\nname: demo\ndescription: Post to #news when asked\n---\n"},
		"skill-front-matter-cut": {"demo/" + MainFile: "---\nname: demo\ndescription: One --- two\n---\n"},
		"skill-settings-ignored": {"demo/" + MainFile: header, "demo/" + codexFile: "interface: Deploy\n"},
		"skill-not-loaded":       {"demo/" + MainFile: header, "other/skill.md": header},
	} {
		findings := new(finding.List)
		_, err := LoadSet(planOf(t, files), nil, findings)
		require.NoError(t, err)
		assert.ErrorContains(t, findings.Err(), "["+want+"]")
	}
}

func TestWrittenCredential(t *testing.T) {
	for settings, want := range map[string]string{
		`{"env": {"DB_PASSWORD": "hunter2"}}`:          "DB_PASSWORD",
		`{"password": "pa$s{word"}`:                    "password",
		`{"Authorization": "Bearer abc123"}`:           "Authorization",
		`{"args": ["--api-key=abc123"]}`:               "--api-key",
		`{"url": "https://example.com/?token=abc123"}`: "token",
		`client_secret = "ABC123"`:                     "client_secret",
		`{"DB": "postgres://sam:hunter2@db/x"}`:        "the password of an address",

		`{"Authorization": "Bearer ${KEY}", "API_KEY": "", "USE_TOKEN": "true", "token": {"type": "string"}}`: "",
		`{"bearer_token_env_var": "PAT", "X-Api-Key": "ACME_KEY", "DB": "postgres://sam:${PASS}@db/x"}`:       "",
		`{"args": ["-e", "TFE_TOKEN=${TFE_TOKEN}"], "api_key": "your-key-here"}`:                              "",
	} {
		assert.Equal(t, want, WrittenCredential(settings), settings)
	}
}

func TestLinks(t *testing.T) {
	check := func(body string, allowed ...string) error {
		findings := new(finding.List)
		skill, err := Load(planOf(t, map[string]string{
			MainFile:              header + body,
			"references/a b.md":   "[up](../SKILL.md) [from the top](scripts/run.sh) [itself](a%20b.md)",
			"references/stale.md": "# Title\n\n[gone](gone.md)",
			"assets/template.md":  "[fill in](somewhere.md)",
			"scripts/run.sh":      "",
		}), Options{}, findings)
		require.NoError(t, err)
		skill.checkLinks(alone(t, skill), allowed)
		return findings.Err()
	}
	assert.NoError(t, check("[a](references/a%20b.md#top) [b](<./references/a b.md>) [c](scripts/) [d](assets/template.md)\n"+
		"[e](https://example.com/x) [f](#anchor) [g](mailto:a@example.com) [h](${CLAUDE_SKILL_DIR}/scripts/run.sh)\n"+
		"`[code](no.md)`\n\n```\n[fenced](no.md)\n```\n"))
	assert.NoError(t, check("[a](docs/x/y.md) [b](../up.md)", "docs/**", "up.md"))
	for body, want := range map[string]string{
		"text\n\nmore\n![a](logo.png)": `SKILL.md: line 8 links to "logo.png"`,
		"[a][1]\n\n[1]: absent.md":     `links to "absent.md"`,
		"[a](Scripts/run.sh)":          `links to "Scripts/run.sh"`,
		"[a](../other/SKILL.md)":       `list "other/SKILL.md" in allow_missing_links`,
		"[a](/scripts/run.sh)":         `links to "/scripts/run.sh"`,
		"[a](references/stale.md)":     `references/stale.md: line 3 links to "gone.md"`,
	} {
		assert.ErrorContains(t, check(body), want)
	}
}

// A skill is loaded when it is built and again when it is registered, and must come out the same.
func FuzzLoad(f *testing.F) {
	f.Add(header+"[a](b.md)\n", "", true)
	f.Add("\ufeff---\r\nname: &n demo\r\ndescription: *n\r\n---", "policy:\n", true)
	f.Add(withKeys("metadata: {a: b}"), "interface: {}\n", false)
	f.Add(header+"a\r\r\nb", "\ufeff\ufeff", false)
	f.Fuzz(func(t *testing.T, main, codex string, explicitOnly bool) {
		findings := new(finding.List)
		built, err := Load(planOf(t, map[string]string{MainFile: main, codexFile: codex}), Options{Folder: "demo", ExplicitOnly: explicitOnly}, findings)
		if err != nil {
			return
		}
		if explicitOnly && !findings.Failed() {
			require.True(t, built.Report().ExplicitOnly)
		}
		built.checkLinks(alone(t, built), nil)
		again, err := Load(built.Files, Options{}, new(finding.List))
		require.NoError(t, err)
		require.Equal(t, contents(t, built), contents(t, again))
	})
}
