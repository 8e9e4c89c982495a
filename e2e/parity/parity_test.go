// Package parity_test builds awkward BUILD files with Bazel and with
// `agentpack build`, which must never give other bytes.
package parity_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var flavor = flag.String("bazel", "9", "the Bazel to compare with: 9 or 7")

const sendsToBazel = "build this with Bazel"

func TestParity(t *testing.T) {
	cases := slices.Concat(expressionCases(t), fileCases(t), byteCases())
	w := testkit.NewWorkspace(t, sharedFiles(t))
	invocations := [][]string{nil}
	for _, c := range cases {
		c.write(t, w)
		if c.alone {
			invocations = append(invocations, c.patterns())
		} else {
			invocations[0] = append(invocations[0], c.patterns()...)
		}
	}
	server := w.StartBazel(*flavor)
	var bazelLog string
	for _, patterns := range invocations {
		bazel := testkit.Try(t, server.Command(append([]string{"build", "--keep_going", "--noshow_progress", "--show_result=0", "--"}, patterns...)...))
		require.Equal(t, 1, bazel.Status, "some cases fail, and Bazel itself does not:\n%s", bazel.Stderr)
		bazelLog += bazel.Stderr
	}
	bazelBin := strings.TrimSpace(testkit.Run(t, server.Command("info", "bazel-bin")).Stdout)

	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			ours := testkit.Try(t, w.Agentpack(append([]string{"build", "--"}, c.patterns()...)...))
			ourDigests, bazelDigests := digests(t, w.Path("agentpack-bin", c.name)), digests(t, filepath.Join(bazelBin, c.name))
			story := c.story + "\nagentpack:\n" + ours.Stderr + "\nBazel:\n" + linesWith(bazelLog, c.name)
			assert.Contains(t, ours.Stderr, c.message, story)
			// We follow the newest Bazel. An older one may take more or less, but gives no other bytes.
			excused := c.newestOnly && *flavor != "9"
			switch c.want {
			case same:
				require.Zero(t, ours.Status, story)
				require.NotEmpty(t, ourDigests, story)
				if !excused || len(bazelDigests) > 0 {
					assert.Equal(t, bazelDigests, ourDigests, story)
				}
			case refused:
				assert.Equal(t, 1, ours.Status, story)
				assert.NotContains(t, ours.Stderr, sendsToBazel, story)
				assert.Empty(t, ourDigests, story)
				if !excused {
					assert.NotContains(t, bazelDigests, "t.digest", story)
				}
			case bazelOnly:
				assert.Equal(t, 1, ours.Status, story)
				assert.Contains(t, ours.Stderr, sendsToBazel, story)
				assert.Empty(t, ourDigests, story)
				if !excused {
					assert.NotEmpty(t, bazelDigests, "the advice is to use Bazel, which must then work\n"+story)
				}
			}
		})
	}
}

// digests returns the content of each digest file below dir, by its path.
func digests(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".digest") {
			found[path[len(dir)+1:]] = testkit.ReadFile(t, path)
		}
		return err
	})
	if !os.IsNotExist(err) {
		require.NoError(t, err)
	}
	return found
}

func linesWith(log, name string) string {
	var found strings.Builder
	for line := range strings.Lines(log) {
		if strings.Contains(line, "/"+name+"/") || strings.Contains(line, "/"+name+":") {
			found.WriteString(line)
		}
	}
	return found.String()
}
