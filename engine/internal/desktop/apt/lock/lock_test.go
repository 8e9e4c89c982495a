package lock

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

func request() Request {
	return Request{
		Packages: []string{"sketch", "liba=1"},
		Sources:  []apt.Source{{URI: "https://apt.example.com", Suite: "stable", Components: []string{"main"}, Key: apt.Key("key")}},
		File:     &apt.File{URL: "https://files.example.com/a.deb", SHA256: "ab", Relations: []string{"libb"}},
	}
}

func TestALockCoversOnlyTheRequestThatItWasMadeFor(t *testing.T) {
	files := []File{{Name: "sketch", Version: "1:2", Repository: "https://apt.example.com", Path: "pool/s.deb", SHA256: strings.Repeat("ab", 32)}}
	written := New("amd64")
	require.NoError(t, written.Add("sketch", request(), files))
	encoded, err := text.JSON(written)
	require.NoError(t, err)
	l, err := Read(tree.Text("\ufeff" + strings.ReplaceAll(string(encoded), "\n", "\r\n")))
	require.NoError(t, err)

	same := request()
	same.Packages, same.File.URL = []string{"liba=1", "sketch"}, "https://copy.example.com/a.deb"
	got, err := l.Files("sketch", same)
	require.NoError(t, err, "neither the order nor the place of a pinned file matters")
	assert.Equal(t, files, got)

	for change, edit := range map[string]func(*Request){
		"a version":    func(r *Request) { r.Packages[1] = "liba=2" },
		"one less":     func(r *Request) { r.Packages = r.Packages[:1] },
		"a suite":      func(r *Request) { r.Sources[0].Suite = "beta" },
		"a key":        func(r *Request) { r.Sources[0].Key = apt.Key("other") },
		"the file":     func(r *Request) { r.File.SHA256 = "cd" },
		"its relation": func(r *Request) { r.File.Relations = nil },
	} {
		changed := request()
		edit(&changed)
		_, err := l.Files("sketch", changed)
		assert.ErrorContains(t, err, "asks for", change)
	}

	files[0].SHA256 = strings.Repeat("cd", 32)
	assert.ErrorContains(t, l.Add("other", request(), files), "offer different files as sketch=1:2")
}
