package mcpb

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

type zipMember struct {
	name, content string
	mode          fs.FileMode
}

// foreignZip is a zip file as another tool might write it.
func foreignZip(t *testing.T, members ...zipMember) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, member := range members {
		header := &zip.FileHeader{Name: member.name}
		header.SetMode(member.mode | 0o644)
		content, err := writer.CreateHeader(header)
		require.NoError(t, err)
		_, err = content.Write([]byte(member.content))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	path := filepath.Join(t.TempDir(), "foreign.mcpb")
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o600))
	return path
}

func unpackZip(t *testing.T, path, dest string, force bool) error {
	reader, err := Open(path, 100)
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = reader.Unpack(t.Context(), dest, force)
	return err
}

func contentOf(t *testing.T, dir string) files {
	plan, err := tree.ReadFolder(dir)
	require.NoError(t, err)
	content := files{}
	for _, path := range plan.Paths() {
		content[path] = testkit.ReadFile(t, dir, path)
	}
	return content
}

func TestUnpackTakesOrdinaryZipFiles(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "new", "folder")
	path := foreignZip(t, zipMember{name: "./"}, zipMember{name: "a/"}, zipMember{"./a/b", "1", fs.ModeSetuid | 0o755}, zipMember{name: `a\c`})
	require.NoError(t, unpackZip(t, path, dest+"/", false))
	assert.Equal(t, files{"a/b": "1", "a/c": ""}, contentOf(t, dest))
	info, err := os.Stat(filepath.Join(dest, "a/b"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o100), info.Mode()&(fs.ModeSetuid|0o100))
}

func TestUnpackKeepsToItsFolderAndBudget(t *testing.T) {
	parent := t.TempDir()
	for fault, members := range map[string][]zipMember{
		`"../a" would land outside`:    {{name: "../a"}},
		`"b\\..\\..\\a" would land`:    {{name: `b\..\..\a`}},
		`/a" would land outside`:       {{name: parent + "/a"}},
		"is a link":                    {{"a", "..", fs.ModeSymlink}},
		"comes from both":              {{name: "a"}, {name: "a"}},
		"both a file":                  {{name: "a"}, {name: "a/b"}},
		"unpacks to more than 100 byt": {{name: "a", content: strings.Repeat("x", 60)}, {name: "b", content: strings.Repeat("x", 60)}},
	} {
		assert.ErrorContains(t, unpackZip(t, foreignZip(t, members...), filepath.Join(parent, "dest"), true), fault)
	}

	path := foreignZip(t, zipMember{name: "a"}, zipMember{name: "b", content: "content"})
	whole := []byte(testkit.ReadFile(t, path))
	understated := bytes.Clone(whole)
	understated[bytes.LastIndex(whole, []byte("PK\x01\x02"))+24] = 1
	for _, damaged := range [][]byte{bytes.Replace(whole, []byte("content"), []byte("altered"), 1), understated} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		assert.ErrorContains(t, unpackZip(t, path, parent, true), "the member b is damaged")
	}
	left, err := os.ReadDir(parent)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestUnpackLosesNothing(t *testing.T) {
	path := foreignZip(t, zipMember{name: "a/new"}, zipMember{name: "a/same", content: "1"}, zipMember{name: "edited", content: "2"})
	dest, before := t.TempDir(), files{"a/same": "1", "a/own": "mine", "edited": "mine"}
	testkit.WriteFiles(t, dest, before)
	assert.ErrorContains(t, unpackZip(t, path, dest, false), "edited exists and differs")
	assert.Equal(t, before, contentOf(t, dest))
	require.NoError(t, unpackZip(t, path, dest, true))
	assert.Equal(t, files{"a/new": "", "a/same": "1", "a/own": "mine", "edited": "2"}, contentOf(t, dest))
	assert.NoError(t, unpackZip(t, path, dest, false))

	linked, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(linked, "a")))
	assert.ErrorContains(t, unpackZip(t, path, linked, true), "a link where the bundle has a folder")
	assert.Empty(t, contentOf(t, elsewhere))
}

func TestValidateJudgesABundleOfAnotherTool(t *testing.T) {
	validate := func(members ...zipMember) error {
		return Validate(t.Context(), foreignZip(t, members...), nil, DefaultMaxSize, new(finding.List))
	}
	declared := zipMember{name: "manifest.json", content: string(manifestWith(t, binaryServer+","+linuxOnly))}
	program := zipMember{"bin/s", elf, 0o755}
	assert.NoError(t, validate(declared, program))
	assert.ErrorContains(t, validate(declared, zipMember{name: "bin/s", content: elf}), "not marked executable")
	assert.ErrorContains(t, validate(declared, program, zipMember{name: "t", content: token}), "list it in --allow-secrets")
	assert.ErrorContains(t, validate(zipMember{name: "manifest.json", content: "\ufeff" + declared.content}, program), "byte order mark")
	assert.ErrorContains(t, validate(program), "has no manifest.json")
}
