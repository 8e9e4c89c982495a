// Package docs_test keeps the manual's links valid.
package docs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// anchorOf is the fragment that GitHub gives a heading.
func anchorOf(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func readPage(t *testing.T, page string) (anchors, links []string) {
	source := []byte(testkit.ReadFile(t, page))
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			switch node := node.(type) {
			case *ast.Heading:
				anchors = append(anchors, anchorOf(string(node.Lines().Value(source))))
			case *ast.Link:
				links = append(links, string(node.Destination))
			case *ast.Image:
				links = append(links, string(node.Destination))
			}
		}
		return ast.WalkContinue, nil
	})
	return anchors, links
}

func brokenLinks(t *testing.T, page string) (broken []string) {
	_, links := readPage(t, page)
	for _, link := range links {
		address, err := url.Parse(link)
		require.NoError(t, err)
		if address.IsAbs() {
			continue
		}
		target := page
		if address.Path != "" {
			target = filepath.Join(filepath.Dir(page), address.Path)
		}
		if _, err := os.Stat(target); err != nil {
			broken = append(broken, link+": no such file")
		} else if address.Fragment != "" {
			if anchors, _ := readPage(t, target); !slices.Contains(anchors, address.Fragment) {
				broken = append(broken, link+": no such heading")
			}
		}
	}
	return broken
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	top, _ := filepath.Glob(testkit.Path("*.md"))
	manual, _ := filepath.Glob(testkit.Path("docs", "*.md"))
	require.NotEmpty(t, manual)
	for _, page := range slices.Concat(top, manual) {
		assert.Empty(t, brokenLinks(t, page), page)
	}
	_, listed := readPage(t, testkit.Path("README.md"))
	for _, page := range manual {
		assert.Contains(t, listed, "docs/"+filepath.Base(page), "the README lists every page")
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"a.md": "# Top\n\n[1](#top) [2](b.md#check-a_b) [3](b.md#comment) [4](#end) ![5](c.png) `[6](d.md)` [7](https://example.com/e)\n",
		"b.md": "## `Check` a_b?\n\n```sh\n# comment\n```\n",
	})
	assert.Equal(t, []string{"b.md#comment: no such heading", "#end: no such heading", "c.png: no such file"},
		brokenLinks(t, filepath.Join(dir, "a.md")))
}
