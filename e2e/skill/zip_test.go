//go:build unix

package skill_test

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestASkillComesAsAStableZip(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"BUILD": load + `skill_bundle(name = "my_notes", srcs = glob(["s/my-notes/**"]), strip_prefix = "s/my-notes")
skill_set(name = "set", srcs = glob(["s/**"]), strip_prefix = "s", explicit_only = ["claude-*"])`,
		"s/my-notes/SKILL.md": skillText("my-notes", ""), "s/my-notes/scripts/run": "#!/bin/sh\n",
		"s/claude-x/SKILL.md": "---\nname: claude-x\ndescription: Use <b> tags.\n---\n",
	}
	w, later := testkit.NewWorkspace(t, files), testkit.NewWorkspace(t, files)
	require.NoError(t, os.Chtimes(later.Path("s/my-notes/SKILL.md"), time.Time{}, time.Unix(1e9, 0)))
	require.NoError(t, os.Chmod(later.Path("s/my-notes/SKILL.md"), 0o755))
	assert.NotContains(t, testkit.Run(t, w.Agentpack("build", "//:my_notes.zip")).Stderr, "warning")
	warnings := testkit.Run(t, later.Agentpack("build", "//:set.zips")).Stderr
	for _, obstacle := range []string{`"claude"`, "<b>", "disable-model-invocation"} {
		assert.Regexp(t, obstacle+`.*\[skill-upload-doubtful\]`, warnings)
	}
	archive := w.Path("agentpack-bin/my_notes.zip")
	assert.Equal(t, testkit.ReadFile(t, archive), testkit.ReadFile(t, later.Path("agentpack-bin/set.zips/my-notes.zip")))

	const list = "import sys, zipfile\nz = zipfile.ZipFile(sys.argv[1])\nfor i in z.infolist(): print(i.filename, oct(i.external_attr >> 16 & 0o777), z.read(i)[:3])"
	assert.Equal(t, "my-notes/SKILL.md 0o644 b'---'\nmy-notes/scripts/run 0o755 b'#!/'\n",
		testkit.Run(t, exec.Command(testkit.Program(t, "python3"), "-c", list, archive)).Stdout)
}
