//go:build linux

package hosts_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestSkillsAreDiscoveredAndExplicitOnesHidden(t *testing.T) {
	t.Parallel()
	w := examples(t, "skills")
	onBothHosts(t, func(t *testing.T, u *user) {
		for _, skill := range []string{"release-notes", "deploy-checklist", "team-instructions"} {
			u.agentpack("skill", "register", w.Path("agentpack-bin/skills", skill), "--host", u.host)
		}
		c := u.say("hi", calls())
		assert.True(t, u.lists(c, "release-notes"))
		assert.NotContains(t, c.context, "deploy-checklist")
		assert.NotContains(t, c.context, "team-instructions")
		assert.Contains(t, u.say(invoke[u.host]+"deploy-checklist", calls()).context, "# Before a deployment")
	})
}

func TestLinkBetweenRegisteredSkillsLeadsSomewhere(t *testing.T) {
	t.Parallel()
	w := examples(t, "plugins")
	onBothHosts(t, func(t *testing.T, u *user) {
		u.agentpack("skill", "register", w.Path("agentpack-bin/plugins/incident_skills"), "--host", codex, "--host", claudeCode)
		folder := u.skillFolder(u.say(invoke[u.host]+"triage", calls()))
		linked, err := os.ReadFile(folder + "/../page-oncall/SKILL.md") // The system follows the skill's link first.
		require.NoError(t, err)
		assert.Contains(t, string(linked), "# Paging")
	})
}

func TestGeminiIgnoresBothSwitchesAsStatusSays(t *testing.T) {
	t.Parallel()
	u, skill := newUser(t, gemini), examples(t, "skills").Path("agentpack-bin/skills/deploy-checklist")
	assert.Contains(t, testkit.Run(t, u.command(testkit.Engine(t), "skill", "register", skill)).Stderr, "`gemini skills disable deploy-checklist`")
	assert.Subset(t, u.agentpack("skill", "status", "deploy-checklist"), object{
		"implicit_invocation": false, "also_read_by": []any{object{"host": gemini, "implicit_invocation": true}},
	})
	assert.Contains(t, u.say("hi", calls()).context, "deploy-checklist")
	u.run("skills", "disable", "deploy-checklist")
	assert.NotContains(t, u.say("hi", calls()).context, "deploy-checklist")
}

// oddity is a skill that is unusual in one way, what the build says of it, and what the hosts do.
type oddity struct {
	keys, body string // added to a plain SKILL.md
	main       string // the whole SKILL.md instead, with @ for the folder's name
	settings   string // agents/openai.yaml
	more       map[string]string

	explicit bool   // The skill has both switches.
	finding  string // what the build names, or "" if it has nothing to say
	refused  bool
	listedBy string // the hosts that offer it to the model
}

const (
	both    = codex + " " + claudeCode
	neither = ""
	// invalid is an error of the build that cannot be allowed.
	invalid = "invalid"

	codexSwitch = "policy:\n  allow_implicit_invocation: false\n"
)

var oddities = map[string]oddity{
	"plain":    {listedBy: both},
	"explicit": {explicit: true, listedBy: neither},

	"dashes-plain":   {keys: "license: a --- b\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: claudeCode},
	"dashes-quoted":  {keys: "license: \"a --- b\"\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: claudeCode},
	"dashes-comment": {keys: "# --- more\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: claudeCode},
	"dashes-late":    {keys: "disable-model-invocation: true\nlicense: a --- b\n", settings: codexSwitch, finding: "skill-front-matter-cut", refused: true, listedBy: neither},
	"dashes-open":    {keys: "license: a --- b\n", finding: "skill-front-matter-cut", refused: true, listedBy: both},
	"dashes-last":    {keys: "# --- end\n", finding: "skill-host-rewrites", listedBy: both},
	"misspelled":     {keys: "disable_model_invocation: true\n", finding: "skill-explicit-defeated", refused: true, listedBy: both},

	"bad-prompt":    {settings: "interface:\n  default_prompt:\n    - Deploy it\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-interface": {settings: "interface: Deploy\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-product":   {settings: codexSwitch + "  products: [cli]\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-tools":     {settings: "dependencies:\n  tools: [a]\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-oauth":     {settings: "dependencies:\n  tools:\n  - oauth: 3\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-switch":    {settings: "policy:\n  allow_implicit_invocation: \"false\"\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-documents": {settings: codexSwitch + "---\na: b\n", explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: codex},
	"bad-but-open":  {settings: "interface: Deploy\n", finding: "skill-settings-ignored", refused: true, listedBy: both},
	"odd-settings":  {settings: "extra: [1]\ninterface:\n  display_name: 12\n  brand_color:\ndependencies:\n", explicit: true, listedBy: neither},

	"nested":          {more: map[string]string{"examples/inner/SKILL.md": skillText("inner-leak", "", "")}, explicit: true, finding: "skill-explicit-defeated", refused: true, listedBy: neither},
	"nested-open":     {more: map[string]string{"examples/second/SKILL.md": skillText("second", "", "")}, finding: "skill-nested", listedBy: both},
	"nested-template": {more: map[string]string{"assets/template/SKILL.md": "# template\n"}, finding: "skill-nested", listedBy: both},
	"nested-hidden":   {more: map[string]string{".drafts/SKILL.md": skillText("draft", "", "")}, listedBy: both},

	"bang":       {body: "```\nTests: !`npm test`\n```", finding: "skill-example-runs", refused: true, listedBy: both},
	"bang-meant": {body: "It says !`echo hello` to you.", finding: "skill-host-rewrites", listedBy: both},
	"nobody":     {keys: "user-invocable: false\n", explicit: true, finding: "skill-not-invocable", refused: true, listedBy: neither},
	"synced":     {finding: "skill-not-invocable", refused: true, listedBy: codex},
	"dollar":     {body: "It costs $1 a day.", finding: "skill-host-rewrites", listedBy: both},
	"dollar-ok":  {body: "It costs $0.10, or \\$1. Run awk '{print $1}'.", listedBy: both},

	"tools-list": {keys: "allowed-tools:\n  - Read\n  - Bash(touch *)\n", finding: "skill-off-format", listedBy: both},
	"meta-bool":  {keys: "metadata:\n  internal: true\n  version: 1.0\n  tags: [a]\n", finding: "skill-off-format", listedBy: both},
	"twice":      {keys: "license: a\nlicense: b\n", finding: "skill-off-format", listedBy: both},
	"loose-hint": {keys: "argument-hint: [file] [line]\n", explicit: true, finding: "skill-off-format", listedBy: neither},
	"loose-text": {main: "---\nname: @\ndescription: Use when: asked\n---\n", finding: "skill-off-format", listedBy: both},
	"long-text":  {main: "---\nname: @\ndescription: " + strings.Repeat("x", 1100) + "\n---\n", finding: "skill-off-format", listedBy: both},
	"no-name":    {main: "---\ndescription: d\n---\n", finding: "skill-off-format", listedBy: both},
	"Snake_Case": {finding: "skill-off-format", listedBy: both},
	"unlike":     {main: "---\nname: another\ndescription: d\n---\n", finding: "skill-name-unlike-folder", listedBy: both},

	"no-text":    {main: "---\nname: @\n---\nBody.\n", finding: invalid, refused: true, listedBy: claudeCode},
	"late-start": {main: "\n---\nname: @\ndescription: d\n---\n", finding: invalid, refused: true, listedBy: claudeCode},
	"long-name":  {main: "---\nname: " + strings.Repeat("a", 65) + "\ndescription: d\n---\n", finding: invalid, refused: true, listedBy: claudeCode},
	"meta-text":  {keys: "metadata: text\n", finding: invalid, refused: true, listedBy: claudeCode},
	"meta-short": {keys: "metadata:\n  short-description: [a]\n", finding: invalid, refused: true, listedBy: claudeCode},
	"text-twice": {keys: "description: again\n", finding: invalid, refused: true, listedBy: claudeCode},
	"tab":        {keys: "metadata:\n\ta: b\n", finding: invalid, refused: true, listedBy: claudeCode},
}

func (o oddity) files(name string) map[string]string {
	if o.explicit {
		o.keys += "disable-model-invocation: true\n"
		if !strings.Contains(o.settings, "policy:") {
			o.settings += codexSwitch
		}
	}
	files := map[string]string{"SKILL.md": skillText(name, o.keys, o.body)}
	if o.main != "" {
		files["SKILL.md"] = strings.ReplaceAll(o.main, "@", name)
	}
	if o.settings != "" {
		files["agents/openai.yaml"] = o.settings
	}
	maps.Copy(files, o.more)
	return files
}

func TestTheBuildJudgesEachOddity(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	for name, o := range oddities {
		testkit.WriteFiles(t, w.Path(name), o.files(name))
		w.Write(map[string]string{name + "/BUILD": load + fmt.Sprintf(`skill_bundle(name = "s", skill_name = %q, srcs = glob(["**"]))`, name)})
		result := testkit.Try(t, w.Agentpack("build", "//"+name+":s"))
		named := regexp.MustCompile(`(?m)\[(skill-[a-z-]+)\]$`).FindAllStringSubmatch(result.Stderr, -1)
		found := []string{}
		for _, match := range named {
			found = append(found, match[1])
		}
		if o.finding == "" || o.finding == invalid {
			assert.Empty(t, found, "%s: %s", name, result.Stderr)
		} else {
			assert.Equal(t, []string{o.finding}, slices.Compact(found), "%s: %s", name, result.Stderr)
		}
		assert.Equal(t, o.refused, result.Status != 0, "%s: %s", name, result.Stderr)
	}
}

// The skills are copied in as they are, so that this shows what the hosts do without us.
func TestTheHostsDoWhatTheBuildSaysOfEachOddity(t *testing.T) {
	t.Parallel()
	onBothHosts(t, func(t *testing.T, u *user) {
		for name, o := range oddities {
			testkit.WriteFiles(t, filepath.Join(u.skillsFolder(), name), o.files(name))
		}
		c := u.say("hi", calls())
		for name, o := range oddities {
			assert.Equal(t, strings.Contains(o.listedBy, u.host), u.lists(c, name), name)
		}
		for _, inner := range []string{"inner-leak", "second"} {
			assert.Equal(t, u.host == codex, strings.Contains(c.context, "- "+inner+":"), inner)
		}
		assert.NotContains(t, c.context, "- draft:")
		if u.host == codex {
			assert.Contains(t, c.output, "assets/template/SKILL.md", "it logs a load error")
			return
		}
		invoked := func(prompt string) string {
			u.expect(calls())
			testkit.Try(t, u.hostCommand("-p", prompt))
			return u.seen().context
		}
		assert.NotContains(t, invoked("/bang"), "BODY-bang")
		assert.NotContains(t, invoked("/nobody"), "BODY-nobody")
		assert.Contains(t, invoked("/bang-meant"), "It says hello to you.")
		assert.Contains(t, invoked("/dollar zero one"), "It costs one a day.")
		assert.Contains(t, invoked("/dollar-ok zero one"), "It costs $0.10, or $1. Run awk '{print $1}'.")
	})
}

func TestStatusTellsWhatAHostDoesWithAnAllowedOddity(t *testing.T) {
	t.Parallel()
	set := t.TempDir()
	for name, o := range oddities {
		// These two have no one folder under which both hosts would list them.
		if o.finding != invalid && name != "synced" && name != "unlike" {
			testkit.WriteFiles(t, filepath.Join(set, name), o.files(name))
		}
	}
	onBothHosts(t, func(t *testing.T, u *user) {
		result := u.agentpack("skill", "register", set, "--host", u.host,
			"--allow", "skill-explicit-defeated", "--allow", "skill-example-runs", "--allow", "skill-not-invocable",
			"--allow", "skill-front-matter-cut", "--allow", "skill-settings-ignored")
		c := u.say("hi", calls())
		require.Greater(t, len(result["skills"].([]any)), 25)
		for _, status := range result["skills"].([]any) {
			name := status.(object)["name"].(string)
			assert.Equal(t, u.lists(c, name), status.(object)["implicit_invocation"], name)
		}
	})
}

func TestASetThatClaudeCodeCannotListIsAWarning(t *testing.T) {
	t.Parallel()
	for count, fits := range map[int]bool{90: true, 150: false} {
		files := map[string]string{"BUILD": load + `skill_set(name = "many", srcs = glob(["s*/**"]))`}
		for i := range count {
			files[fmt.Sprintf("s%03d/SKILL.md", i)] = fmt.Sprintf("---\nname: s%03d\ndescription: %s END\n---\n", i, strings.Repeat("x", 200))
		}
		u, w := newUser(t, claudeCode), testkit.NewWorkspace(t, files)
		assert.Equal(t, !fits, strings.Contains(testkit.Run(t, w.Agentpack("build", "//:many")).Stderr, "[skill-set-too-large]"))
		require.NoError(t, os.CopyFS(u.skillsFolder(), os.DirFS(w.Path("agentpack-bin/many"))))
		assert.Equal(t, fits, strings.Count(u.say("hi", calls()).context, "x END") == count)
	}
}
