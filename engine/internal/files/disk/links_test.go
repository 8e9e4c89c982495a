package disk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func TestCopiesAreLinkedOnlyOnRequest(t *testing.T) {
	large, other := tree.Shared(strings.Repeat("a", 1<<16)), tree.Shared(strings.Repeat("b", 1<<16))
	plan := new(tree.Plan)
	for name, content := range map[string]tree.Source{"a": large, "b/a": large, "other": other} {
		require.NoError(t, plan.Add(name, content, name))
	}
	for _, link := range []bool{false, true} {
		dest := t.TempDir()
		listing, err := disk.Write(t.Context(), tree.Artifact{Folder: plan}, dest, disk.Options{LinkCopies: link})
		require.NoError(t, err)
		onDisk, err := tree.DigestOf(dest)
		require.NoError(t, err)
		assert.Equal(t, onDisk, listing.Digest())
		first, _ := os.Stat(filepath.Join(dest, "a"))
		second, _ := os.Stat(filepath.Join(dest, "b/a"))
		assert.Equal(t, link, os.SameFile(first, second))
	}
}
