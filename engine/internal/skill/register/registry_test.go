//go:build unix

package register

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/agent"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/instructions"
	"github.com/agentpack/rules_agentpack/engine/internal/skill/statedir"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// user is a scratch home, and the Codex registry in it.
type user struct {
	*Registry
	t    *testing.T
	home string
}

func newUser(t *testing.T) *user { return userAt(t, t.TempDir()) }

func userAt(t *testing.T, home string) *user {
	t.Setenv("HOME", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	registry, err := Open(statedir.Dir(filepath.Join(home, "state")), agent.Codex)
	require.NoError(t, err)
	return &user{Registry: registry, t: t, home: home}
}

func demoSkill(t *testing.T, body string) string {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"SKILL.md": "---\nname: demo\ndescription: d\n---\n" + body, "scripts/run": "#!/bin/sh\n",
	})
	return dir
}

// registerIn registers one skill with one host.
func registerIn(t *testing.T, r *Registry, folder string, options Options) (*Registration, error) {
	options.Findings = new(finding.List)
	source, err := Load(t.Context(), folder, options.Findings)
	require.NoError(t, err)
	results, err := Register(t.Context(), []*Registry{r}, source, options)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (u *user) register(folder string, options Options) *Registration {
	u.t.Helper()
	result, err := registerIn(u.t, u.Registry, folder, options)
	require.NoError(u.t, err)
	return result
}

// everything describes all that is in the home, without following links.
func (u *user) everything() map[string]string {
	found := map[string]string{}
	require.NoError(u.t, filepath.WalkDir(u.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		found[path], _ = os.Readlink(path)
		if entry.Type().IsRegular() {
			found[path] = testkit.ReadFile(u.t, path)
		}
		return nil
	}))
	return found
}

func TestLifeOfARegistration(t *testing.T) {
	u, source := newUser(t), demoSkill(t, "one")
	link := filepath.Join(u.home, ".agents/skills/demo")
	first := u.register(source, Options{})
	assert.True(t, first.Registered && first.Changed && first.ImplicitInvocation)
	assert.Equal(t, link, first.DiscoveryPath)

	target, err := os.Readlink(link)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(*first.Generation, "demo"), target)
	for dir, want := range map[string]string{*first.Generation: "sha256:" + filepath.Base(*first.Generation), source: first.SkillDigest, link: first.SkillDigest} {
		digest, err := tree.DigestOf(dir)
		require.NoError(t, err)
		assert.Equal(t, want, digest.String())
	}
	for file, want := range map[string]fs.FileMode{"SKILL.md": 0o600, "scripts/run": 0o700} {
		info, err := os.Stat(filepath.Join(link, file))
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode())
	}

	assert.False(t, u.register(source, Options{}).Changed)
	second := u.register(demoSkill(t, "two"), Options{Refresh: true})
	assert.True(t, second.Changed)
	assert.Contains(t, testkit.ReadFile(t, link, "SKILL.md"), "two")
	assert.Equal(t, first.Generation, u.register(source, Options{}).Generation)

	for _, changed := range []bool{true, false} {
		removal, err := u.Unregister(t.Context(), "demo", false)
		require.NoError(t, err)
		assert.Equal(t, changed, removal.Changed)
		assert.NoFileExists(t, link)
	}
	assert.DirExists(t, *first.Generation)
	assert.DirExists(t, *second.Generation)
}

func TestDryRunAndRefreshCreateNothing(t *testing.T) {
	u, source := newUser(t), demoSkill(t, "one")
	empty := u.everything()
	dry := u.register(source, Options{DryRun: true})
	assert.True(t, dry.Changed && !dry.Registered)
	refreshed := u.register(source, Options{Refresh: true})
	assert.False(t, refreshed.Changed || refreshed.Registered)
	assert.Equal(t, empty, u.everything())

	assert.Equal(t, dry.PlannedGeneration, *u.register(source, Options{}).Generation)
	registered := u.everything()
	assert.False(t, u.register(source, Options{DryRun: true}).Changed)
	assert.True(t, u.register(demoSkill(t, "two"), Options{DryRun: true}).Changed)
	removal, err := u.Unregister(t.Context(), "demo", true)
	require.NoError(t, err)
	assert.True(t, removal.Changed && removal.Registered)
	assert.Equal(t, registered, u.everything())
}

func TestWhatIsNotOursIsPreservedAndExplained(t *testing.T) {
	relink := func(link, target string) error {
		_ = os.Remove(link)
		return os.Symlink(target, link)
	}
	write := func(path, content string) error { return os.WriteFile(path, []byte(content), 0o600) }
	for name, c := range map[string]struct {
		disturb func(u *user, link, generation string) error
		want    string
	}{
		"foreign folder": {func(u *user, link, _ string) error {
			_ = os.Remove(link)
			return os.CopyFS(link, os.DirFS(demoSkill(u.t, "mine")))
		}, "is a folder that agentpack did not make, so it is left alone; move it away"},
		"foreign file": {func(_ *user, link, _ string) error {
			_ = os.Remove(link)
			return write(link, "mine")
		}, "is a file that agentpack did not make"},
		"foreign link": {func(u *user, link, _ string) error {
			return relink(link, demoSkill(u.t, "mine"))
		}, "that agentpack did not make, so it is left alone; remove it"},
		"relative link to our generation": {func(_ *user, link, generation string) error {
			return relink(link, "../../state/generations/"+filepath.Base(generation)+"/demo")
		}, "that agentpack did not make"},
		"link into another state folder": {func(u *user, link, _ string) error {
			return relink(link, filepath.Join(u.home, "other/generations", strings.Repeat("0", 64), "demo"))
		}, "pass that as --state-dir"},
		"link to another host's generation": {func(u *user, link, _ string) error {
			claude, err := Open(u.state, agent.ClaudeCode)
			require.NoError(u.t, err)
			result, err := registerIn(u.t, claude, link, Options{})
			require.NoError(u.t, err)
			return relink(link, filepath.Join(*result.Generation, "demo"))
		}, "was registered as"},
		"generation copied from another state folder": {func(u *user, link, _ string) error {
			other := userAt(u.t, u.t.TempDir())
			generation := *other.register(link, Options{}).Generation
			copied := u.state.Path("generations", filepath.Base(generation))
			require.NoError(u.t, os.CopyFS(copied, os.DirFS(generation)))
			return relink(link, filepath.Join(copied, "demo"))
		}, "was written for the state folder"},
		"generation removed": {func(_ *user, _, generation string) error { return os.RemoveAll(generation) }, "which is gone; remove the link"},
		"generation edited": {func(_ *user, link, _ string) error {
			return write(filepath.Join(link, "SKILL.md"), "edited")
		}, "no longer have the digest that names it; save your edits"},
		"file added": {func(_ *user, link, _ string) error { return write(filepath.Join(link, "notes.md"), "") }, "no longer have the digest"},
		"file swapped for a link": {func(u *user, link, _ string) error {
			return relink(filepath.Join(link, "scripts/run"), filepath.Join(demoSkill(u.t, ""), "scripts/run"))
		}, "is a link or a special file"},
		"generation swapped for a link": {func(u *user, _, generation string) error {
			require.NoError(u.t, os.Rename(generation, filepath.Join(u.home, "moved")))
			return os.Symlink(filepath.Join(u.home, "moved"), generation)
		}, "is a link or a special file"},
		"newer format": {func(_ *user, _, generation string) error {
			return write(filepath.Join(generation, entryFile), `{"schema_version": 2, "name": ["demo"]}`)
		}, "a newer agentpack wrote it (format 2, where this one reads 1); upgrade agentpack"},
	} {
		t.Run(name, func(t *testing.T) {
			u, update := newUser(t), demoSkill(t, "two")
			first := u.register(demoSkill(t, "one"), Options{})
			require.NoError(t, c.disturb(u, first.DiscoveryPath, *first.Generation))
			before := u.everything()

			for _, dryRun := range []bool{false, true} {
				_, err := registerIn(t, u.Registry, update, Options{DryRun: dryRun})
				assert.ErrorContains(t, err, c.want)
				_, err = u.Unregister(t.Context(), "demo", dryRun)
				assert.ErrorContains(t, err, c.want)
			}
			status, err := u.Status("demo")
			require.NoError(t, err)
			for _, status := range []Status{status, u.register(update, Options{Refresh: true}).Status} {
				assert.False(t, status.Registered)
				assert.Nil(t, status.Details)
				assert.Contains(t, fmt.Sprint(status.NeedsAction), c.want)
			}
			assert.Equal(t, before, u.everything())
		})
	}
}

func TestEditedGenerationIsNotLinkedAgain(t *testing.T) {
	u, source := newUser(t), demoSkill(t, "one")
	first := u.register(source, Options{})
	testkit.WriteFiles(t, first.DiscoveryPath, map[string]string{"SKILL.md": "edited"})
	require.NoError(t, os.Remove(first.DiscoveryPath))

	_, err := registerIn(t, u.Registry, source, Options{})
	assert.ErrorContains(t, err, "move that folder away and register the skill again")
	require.NoError(t, os.Rename(*first.Generation, filepath.Join(u.home, "saved")))
	assert.True(t, u.register(source, Options{}).Changed)
}

func TestLitterIsNoEdit(t *testing.T) {
	u, source := newUser(t), demoSkill(t, "one")
	link := u.register(source, Options{}).DiscoveryPath
	testkit.WriteFiles(t, link, map[string]string{"scripts/__pycache__/a.pyc": "x", ".DS_Store": "x"})
	assert.False(t, u.register(source, Options{}).Changed)
}

func TestHomeBehindALink(t *testing.T) {
	real, alias, source := t.TempDir(), filepath.Join(t.TempDir(), "home"), demoSkill(t, "one")
	require.NoError(t, os.Symlink(real, alias))
	assert.True(t, userAt(t, alias).register(source, Options{}).Changed)
	assert.False(t, userAt(t, alias).register(source, Options{}).Changed)
	assert.False(t, userAt(t, real).register(source, Options{}).Changed)
}

func TestHostsThatShareOneSkillsFolder(t *testing.T) {
	u, source := newUser(t), demoSkill(t, "one")
	u.register(source, Options{})
	require.NoError(t, os.Symlink(".agents", filepath.Join(u.home, ".claude")))
	claude, err := Open(u.state, agent.ClaudeCode)
	require.NoError(t, err)
	result, err := registerIn(t, claude, source, Options{})
	require.NoError(t, err)
	assert.True(t, result.Registered && !result.Changed)
}

func TestClaudeConfigDirIsHonoured(t *testing.T) {
	u := newUser(t)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(u.home, "work"))
	claude, err := Open(u.state, agent.ClaudeCode)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(u.home, "work/skills/demo"), claude.link("demo"))
}

func TestEngineIsCopiedOnceAndChecked(t *testing.T) {
	u, tools := newUser(t), t.TempDir()
	testkit.WriteFiles(t, tools, map[string]string{"engine": "#!/bin/sh\n"})
	options := Options{Engine: filepath.Join(tools, "engine")}
	var source string
	for _, body := range []string{"one", "two"} {
		source = demoSkill(t, body)
		testkit.WriteFiles(t, source, map[string]string{instructions.LibraryFile: `{"schema_version": 1}`})
		u.register(source, options)
	}
	copies, _ := filepath.Glob(u.state.Path("engines/*/*"))
	require.Len(t, copies, 1)

	require.NoError(t, os.WriteFile(copies[0], []byte("edited"), 0o700))
	assert.Contains(t, fmt.Sprint(u.status("demo").NeedsAction), "has been changed; remove it")
	_, err := registerIn(t, u.Registry, source, options)
	assert.ErrorContains(t, err, "has been changed; remove it")
	assert.Equal(t, "edited", testkit.ReadFile(t, copies[0]))

	require.NoError(t, os.Remove(copies[0]))
	assert.Contains(t, fmt.Sprint(u.status("demo").NeedsAction), "is gone; register the skill again")
	u.register(source, options)
	assert.Empty(t, u.status("demo").NeedsAction)
}

func TestLinkThatChangesMeanwhileIsLeftAlone(t *testing.T) {
	u := newUser(t)
	link := u.register(demoSkill(t, "one"), Options{}).DiscoveryPath
	ours, err := u.owned("demo")
	require.NoError(t, err)
	require.NoError(t, os.Remove(link))
	require.NoError(t, os.WriteFile(link, []byte("mine"), 0o600))
	before := u.everything()
	for _, seen := range []*Generation{nil, ours} {
		assert.ErrorContains(t, u.point(seen, ours), "another program has just changed")
	}
	assert.Equal(t, before, u.everything())
}

func TestLeftoversOfAKilledProcessAreCleared(t *testing.T) {
	u := newUser(t)
	first := u.register(demoSkill(t, "one"), Options{})
	staged := u.state.Path("generations", disk.StagePrefix+"x")
	testkit.WriteFiles(t, staged, map[string]string{"half": ""})
	require.NoError(t, os.Symlink(filepath.Join(*first.Generation, "demo"), u.stagedLink("demo")))
	u.register(demoSkill(t, "two"), Options{})
	assert.NoDirExists(t, staged)
	assert.NoFileExists(t, u.stagedLink("demo"))
}

func TestSourceThatChangesWhileItIsReadIsRefused(t *testing.T) {
	dir := demoSkill(t, "one")
	source, _, err := freeze(tree.File(filepath.Join(dir, "SKILL.md")), "SKILL.md")
	require.NoError(t, err)
	testkit.WriteFiles(t, dir, map[string]string{"SKILL.md": "rebuilt"})
	assert.ErrorContains(t, source.Copy(io.Discard), "changed while it was read")
}

func TestAUserOfGeminiHearsThatItOffersAnExplicitSkill(t *testing.T) {
	u, folder := newUser(t), demoSkill(t, "")
	testkit.WriteFiles(t, folder, map[string]string{"agents/openai.yaml": "policy: {allow_implicit_invocation: false}\n"})
	source, err := Load(t.Context(), folder, new(finding.List))
	require.NoError(t, err)
	warnings := func() []string {
		findings := new(finding.List)
		_, err := Register(t.Context(), []*Registry{u.Registry}, source, Options{Findings: findings})
		require.NoError(t, err)
		return findings.Warnings()
	}
	assert.Empty(t, warnings())
	require.NoError(t, os.Mkdir(filepath.Join(u.home, ".gemini"), 0o700))
	assert.Regexp(t, `gemini skills disable demo.*\[skill-implicit-on-gemini\]`, warnings())
}
