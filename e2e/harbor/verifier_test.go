package harbor_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// TestCollectingAndGrading runs a trial's two commands without containers.
func TestCollectingAndGrading(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "settle_timeout = 1", ""))
	task := buildDataset(t, w) + "/sketch--draw"
	manifest := task + "/environment/app/app.json"
	// verify returns the reward, which is empty if none was written, and all that was printed.
	verify := func(t *testing.T, archive string) (reward, printed string) {
		logs := t.TempDir()
		result := testkit.Try(t, testkit.Agentpack(t, "grader", "harbor", task+"/tests/verify.py", archive, logs))
		written, _ := os.ReadFile(logs + "/reward.json")
		return string(written), result.Stdout + result.Stderr
	}

	t.Run("a damaged or missing archive is an error and no 0", func(t *testing.T) {
		archive := w.Path("home.tar")
		reward, printed := verify(t, archive)
		assert.Empty(t, reward)
		assert.Contains(t, printed, "did not arrive")

		testkit.Run(t, testkit.Agentpack(t, "grader", "collect", manifest, w.Path("drawn"), archive))
		reward, _ = verify(t, archive)
		assert.JSONEq(t, `{"reward": 1}`, reward)

		whole := testkit.ReadFile(t, archive)
		w.Write(map[string]string{"home.tar": whole[:40] + strings.ToLower(whole[40:60]) + whole[60:]})
		reward, printed = verify(t, archive)
		assert.Empty(t, reward)
		assert.Contains(t, printed, "is damaged")
	})

	t.Run("a full disk is a 0 and no error", func(t *testing.T) {
		if os.Getuid() != 0 {
			testkit.Missing(t, "root, to mount a small disk")
		}
		disk, archive := t.TempDir(), t.TempDir()+"/home.tar"
		full := exec.Command(testkit.Program(t, "unshare"), "--mount", "sh", "-ec", `mount -t tmpfs -o size=1m tmpfs "$1"; cd "$1"
head -c 4096 /dev/zero >home.tar.partial; mkdir -p home/Documents; ! cat /dev/urandom >home/Documents/filler
"$2" grader collect "$3" home home.tar; cp home.tar "$4"`, "sh", disk, testkit.Engine(t), manifest, archive)
		testkit.Run(t, full)
		reward, printed := verify(t, archive)
		require.JSONEq(t, `{"reward": 0}`, reward, printed)
		assert.Contains(t, printed, "no room left")
	})
}
