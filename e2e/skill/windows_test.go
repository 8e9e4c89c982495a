//go:build linux

package skill_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// Wine 8 has no junctions, so this shows all that comes before and after the link, and not the link.
func TestWindowsEngineUnderWine(t *testing.T) {
	t.Parallel()
	wine, w := testkit.StartWine(t), examples(t)
	state, skill := filepath.Join(wine.Prefix, "drive_c/Zoë's state"), testkit.WindowsPath(w.Path(teamSkill))
	run := func(args ...string) testkit.Result {
		return testkit.Try(t, wine.Agentpack(append(args, "--state-dir", `C:\Zoë's state`)...))
	}
	planned := parse(t, run("skill", "register", skill, "--dry-run").Stdout)
	assert.Regexp(t, `^C:\\users\\[^\\]+\\\.agents\\skills\\team-instructions$`, planned["discovery_path"])

	registered := run("skill", "register", skill)
	if registered.Status == 0 {
		assert.Equal(t, true, parse(t, run("skill", "status", "team-instructions").Stdout)["registered"])
		assert.Equal(t, true, parse(t, run("skill", "unregister", "team-instructions").Stdout)["changed"])
	} else {
		t.Log("this Wine cannot make a junction")
		assert.Contains(t, registered.Stderr, "a junction")
	}
	left, _ := filepath.Glob(filepath.Join(wine.Prefix, "drive_c/users/*/.agents/skills/*"))
	assert.Empty(t, left)

	engines, _ := filepath.Glob(filepath.Join(state, "engines/*/agentpack.exe"))
	require.Len(t, engines, 1)
	session := func(args ...string) testkit.Result {
		flags := []string{"session", "--session", "one", "--generation", planned["planned_generation"].(string)}
		return testkit.Run(t, wine.Command(engines[0], append(flags, args...)...))
	}
	// The working directory is the prefix, which Wine hides from a listing, so its links cannot be resolved.
	used := briefAfter(t, teamText(t, "conduct", "review", "terminal"), session("use", "--page", "1"))
	confirmed := session("status", "--end-marker-seen", used["end_marker"].(string))
	assert.Equal(t, true, parse(t, confirmed.Stdout)["latest_end_confirmed"])

	// Go cannot remove a folder with files in it under Wine 8, so this only finds what is unused.
	assert.Subset(t, parse(t, run("skill", "gc", "--dry-run").Stdout), object{
		"removed_generations": []any{planned["planned_generation"]},
		"removed_engines":     []any{`C:\Zoë's state\engines\` + filepath.Base(filepath.Dir(engines[0]))},
	})
}

// This is PowerShell 7 on Linux, where the skill's link is symbolic.
func TestPowerShellFormOfTheSkill(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	script := func(skill string, args ...string) *exec.Cmd {
		flags := []string{"-NoProfile", "-ExecutionPolicy", "Bypass", "-File", filepath.Join(skill, "scripts/session.ps1")}
		cmd := u.command(testkit.Peer(t, "powershell/bin/pwsh"), append(flags, args...)...)
		cmd.Env = append(cmd.Env, "CODEX_THREAD_ID=thread-1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
			"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
		return cmd
	}
	link := u.json("skill", "register", w.Path(teamSkill))["discovery_path"].(string)
	used := briefAfter(t, teamText(t, "conduct", "review", "terminal", "writing"),
		testkit.Run(t, script(link, "use", "--page", "1", "--host", "codex", "--domains", "review,writing")))
	confirmed := testkit.Run(t, script(link, "status", "--end-marker-seen", used["end_marker"].(string)))
	assert.Equal(t, true, parse(t, confirmed.Stdout)["latest_end_confirmed"])
	assert.Equal(t, 2, testkit.Try(t, script(link, "use", "--domains", "rust")).Status)

	copied := script(w.Path(teamSkill))
	copied.Env = append(copied.Env, "PATH=/usr/bin:/bin:"+filepath.Dir(testkit.Engine(t)))
	assert.Equal(t, true, parse(t, testkit.Run(t, copied).Stdout)["enabled"], "a copy that is not registered uses the engine on PATH")

	require.NoError(t, os.RemoveAll(filepath.Join(u.state, "engines")))
	assert.Contains(t, testkit.Try(t, script(link)).Stderr, "register this skill again")
}
