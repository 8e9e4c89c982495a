package scrub

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func TestMoveGoesThereAndBack(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Name = "a header that scrubbing would drop"
	require.NoError(t, packer.Close())
	files := new(tree.Plan)
	require.NoError(t, files.Add("recent", tree.Text("file:///home/user/a /home/username"), "test"))
	require.NoError(t, files.Add("packed", tree.Bytes(packed.Bytes()), "test"))

	there, err := Move(files, ComputerHome, "/tmp/scratch/home")
	require.NoError(t, err)
	recent, _ := there.Get("recent")
	content, err := recent.Source.Read(100)
	require.NoError(t, err)
	assert.Equal(t, "file:///tmp/scratch/home/a /home/username", string(content))

	back, err := Move(there, "/tmp/scratch/home", ComputerHome)
	require.NoError(t, err)
	want, err := tree.Artifact{Folder: files}.List()
	require.NoError(t, err)
	got, err := tree.Artifact{Folder: back}.List()
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
