package mcpb_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// These vary the shape alone, on which the two validators must agree.
var shapes = []string{
	`{}`, `{"x": 1}`, `{"$schema": "s", "display_name": "d", "long_description": "l", "license": "MIT", "keywords": ["k"]}`,
	`{"dxt_version": "0.2"}`, `{"description": null}`, `{"description": ""}`, `{"keywords": "k"}`,
	`{"author": "a"}`, `{"author": {"name": "a", "x": 1}}`, `{"author": {"name": "a", "email": "a.b+c@example.com"}}`,
	`{"author": {"name": "a", "email": "a@b"}}`, `{"author": {"name": "a", "email": "a..b@example.com"}}`, `{"author": {"name": "a", "email": ""}}`,
	`{"homepage": "https://example.com/a b%"}`, `{"homepage": "example.com"}`, `{"support": "mailto:a@example.com"}`, `{"documentation": "https://"}`, `{"homepage": ""}`,
	`{"repository": "https://example.com"}`, `{"repository": {"type": "git", "url": "git+https://example.com/a.git"}}`,
	`{"repository": {"type": "git", "url": "git@example.com:a.git"}}`,
	`{"privacy_policies": ["https://example.com"]}`, `{"icons": [{"src": "a", "size": "1x1"}]}`, `{"icons": [{"src": "a", "size": "1"}]}`,
	`{"icons": [{"src": "a", "size": "1x1", "theme": ""}]}`, `{"_meta": {"com.example": {"a": null}}}`, `{"_meta": {"com.example": 1}}`,
	`{"localization": {"resources": "${locale}", "default_locale": "en-US"}}`, `{"localization": {"default_locale": "en"}}`,
	`{"localization": {"resources": "${locale}", "default_locale": "en_US"}}`,
	`{"compatibility": {"claude_desktop": ">=1", "platforms": ["win32"]}}`, `{"compatibility": {"other": "1"}}`,
	`{"compatibility": {"platforms": ["windows"]}}`, `{"compatibility": {"runtimes": {"ruby": "1"}}}`,
	`{"tools": [{"name": "a", "inputSchema": {}}]}`, `{"tools_generated": "true"}`, `{"prompts": [{"name": "p"}]}`,
	`{"prompts": [{"name": "p", "text": "t", "arguments": ["a"]}], "prompts_generated": true}`,
	`{"user_config": {"folder": {"type": "string", "title": "t"}}}`,
	`{"user_config": {"folder": {"type": "file", "title": "t", "description": "d", "multiple": true, "default": [1]}}}`,
	`{"server": {"type": "uv", "entry_point": "a", "mcp_config": {"command": "uv"}}}`, `{"server": {"type": "uv", "entry_point": "a"}}`,
	`{"server": {"type": "node", "entry_point": "a", "mcp_config": {"command": "a", "env": {"A": 1}}}}`,
}

func TestValidateAgreesWithTheOfficialSchemas(t *testing.T) {
	t.Parallel()
	dir, base := t.TempDir(), testkit.ReadFile(t, testkit.Path("examples", "mcp", "notes", "manifest.json"))
	var paths []string
	for _, version := range []string{"0.1", "0.2", "0.3", "0.4"} {
		for _, shape := range shapes {
			document := decode[map[string]any](t, base)
			document["manifest_version"] = version
			maps.Copy(document, decode[map[string]any](t, shape))
			name := fmt.Sprint(len(paths), ".json")
			testkit.WriteFiles(t, dir, files{name: encode(t, document)})
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	verdicts := decode[[]bool](t, testkit.Run(t, script(t, "verdicts.mjs", paths...)).Stdout)
	assert.Subset(t, verdicts, []bool{true, false})
	for i, path := range paths {
		result := testkit.Try(t, ours(t, "validate", path))
		assert.Equal(t, verdicts[i], result.Status == 0, "0.%d with %s: %s", 1+i/len(shapes), shapes[i%len(shapes)], result.Stderr)
	}
}
