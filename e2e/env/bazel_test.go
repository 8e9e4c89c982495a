package env_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestUnderBazel(t *testing.T) {
	t.Parallel()
	w := withSample(t)
	w.Write(map[string]string{
		"sketch.deb": makeDeb(t, "xz", "Depends: libc6\n"), "vendor.key": "\x99key",
		"BUILD": loadRules + recordedTargets + debTargets + fmt.Sprintf(vendorTargets, "https://apt.example.com") + `
desktop_capture(name = "shareable", srcs = glob(["recording/**"]), shareable = True, exclude = ["Documents"])
desktop_env(name = "shared", capture = ":shareable")`,
	})
	bazel, diskCache := w.StartBazel("9"), t.TempDir()
	testkit.Run(t, bazel.Command("build", "//:all", "--disk_cache="+diskCache))

	t.Run("both drivers give the same bytes", func(t *testing.T) {
		digests := testkit.RunBuild(t, w.Agentpack("build", "//:all")).Digests()
		require.Len(t, digests, 4)
		for label, digest := range digests {
			require.Equal(t, digest, digestOf(t, w.Path("bazel-bin", strings.TrimPrefix(label, "//:"))), label)
		}
	})

	t.Run("a private recording reaches no cache and no remote executor", func(t *testing.T) {
		var cached string
		require.NoError(t, filepath.WalkDir(diskCache, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				cached += testkit.ReadFile(t, path)
			}
			return err
		}))
		require.Contains(t, cached, "keyboard shortcuts", "the shareable bundle is cached")
		require.NotContains(t, cached, "buy milk")
		require.Regexp(t, `ExecutionInfo: .*no-cache: 1, no-remote: 1`, testkit.Run(t, bazel.Command("aquery", "//:recorded")).Stdout)
	})
}
