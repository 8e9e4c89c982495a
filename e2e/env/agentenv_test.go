package env_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func hasComputerApps(t *testing.T) bool {
	t.Helper()
	needed := testkit.Run(t, testkit.Python(t, t.TempDir(), "-c", "import agentenv_double; print(agentenv_double.IS_NEEDED)"))
	return strings.TrimSpace(needed.Stdout) == "False"
}

// agentEnv prepares the real command line, in a home and project that hold these files.
func agentEnv(t *testing.T, files map[string]string, args ...string) *exec.Cmd {
	t.Helper()
	home := t.TempDir()
	testkit.WriteFiles(t, home, files)
	cmd := testkit.Python(t, home, append([]string{testkit.Peer(t, "venv/bin/agent-env")}, args...)...)
	cmd.Dir = home
	return cmd
}

func TestAgentenvAcceptsMousepad(t *testing.T) {
	t.Parallel()
	bundle := buildMousepad(t)
	declared := testkit.Declare(t, bundle)
	require.Equal(t, []string{"mousepad", "dconf-cli"}, declared.OS.Linux.Install.Packages.Apt)
	require.Equal(t, []string{".config/Mousepad", "Documents"}, declared.OS.Linux.Paths)

	dryRun := []string{"run", bundle, "--task", "smoke", "--dry-run"}
	var config map[string]string
	if !hasComputerApps(t) {
		// This is all that such a release finds wrong with the bundle.
		require.Equal(t, `Error: envs/mousepad: 'computer_app' is not a known env type
tasks/add-milk.json: step 'end': 'end_computer_recording' is not a known step type
tasks/add-milk.json: step 'record': 'start_computer_recording' is not a known step type
tasks/swap-bread.json: step 'end': 'end_computer_recording' is not a known step type
tasks/swap-bread.json: step 'record': 'start_computer_recording' is not a known step type
`, testkit.Try(t, agentEnv(t, nil, dryRun...)).Stderr)
		config = map[string]string{".agentenv/config.toml": `
envs.impls = ["agentenv_double.framework:ComputerAppEnv"]
task_steps.impls = ["agentenv_double.framework:StartRecording", "agentenv_double.framework:EndRecording"]`}
	}
	planned := testkit.Run(t, agentEnv(t, config, dryRun...)).Stdout
	require.Contains(t, planned, "envs/mousepad")
	require.Contains(t, planned, "tasks/smoke")
}

// The stand-in is only worth something if it can say no.
func TestTheStandInRefusesABadClass(t *testing.T) {
	t.Parallel()
	if hasComputerApps(t) {
		t.Skip("this agentenv has computer apps, so the stand-in is not used")
	}
	folder, file, class := testkit.BundleClass(t, buildMousepad(t))
	source := testkit.ReadFile(t, folder, file)
	for _, test := range []struct{ old, new, want string }{
		{`"Documents"]`, `"Documents", "Documents/a"]`, "lies inside"},
		{`at="boot"`, `when="boot"`, "Extra inputs"},
		{`skill="SKILL.md"`, `skill="skill.md"`, "its folder lacks"},
		{"import agentpack_views", "import agentpack_veiws", "ModuleNotFoundError"},
	} {
		testkit.WriteFiles(t, folder, map[string]string{"bad_app.py": strings.Replace(source, test.old, test.new, 1)})
		refused := testkit.Try(t, testkit.Python(t, t.TempDir(), "-m", "agentenv_double", "_declare", folder, "bad_app.py", class))
		require.Equal(t, 1, refused.Status)
		require.Contains(t, refused.Stderr, test.want)
	}
}
