package mcpb_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestCheckStartsTheServerAsAHostWould(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "node")
	example := notes(t, nil)
	manifest, server := testkit.ReadFile(t, example, "manifest.json"), testkit.ReadFile(t, example, "server", "index.mjs")
	fewer := strings.Replace(manifest, `{ "name": "list_notes", "description": "List the notes" },`, "", 1)
	for name, c := range map[string]struct {
		files files
		flags []string
		fault string
	}{
		"agrees":          {},
		"renamed tool":    {files: files{"manifest.json": strings.Replace(manifest, "read_note", "open_note", 1)}, fault: "the server lacks: open_note; remove them from the manifest [tools-differ]"},
		"unlisted tool":   {files: files{"manifest.json": fewer}, fault: "the manifest lacks: list_notes"},
		"generated tools": {files: files{"manifest.json": strings.Replace(fewer, `"tools"`, `"tools_generated": true, "tools"`, 1)}},
		"ignored import":  {files: files{".mcpbignore": "stdio.mjs"}, fault: "Cannot find module"},
		"chatter":         {files: files{"server/index.mjs": "console.log('starting');\n" + server}, fault: "log to stderr instead"},
		"JSON logger":     {files: files{"server/index.mjs": `console.log('{"level": 30}');` + server}, fault: "log to stderr instead"},
		"a number":        {files: files{"server/index.mjs": "console.log(1);" + server}, fault: "log to stderr instead"},
		"silence":         {files: files{"server/index.mjs": "setInterval(() => {}, 1000)"}, flags: []string{"--timeout=300ms"}, fault: "did not answer within 300ms"},
		"unknown setting": {flags: []string{"--user-config=typo=1"}, fault: `no user_config "typo"`},
		"no interpreter":  {files: files{"manifest.json": strings.Replace(manifest, `"command": "node"`, `"command": "no-such-node"`, 1)}, fault: "cannot start no-such-node"},
		"surroundings": {
			files: files{"server/index.mjs": "console.error(process.cwd(), process.env.API_KEY, process.argv[2]); process.exit(3)"},
			fault: "exit status 3 before it listed its tools\nits stderr ends with:\n/ undefined some folder",
		},
	} {
		t.Run(name, func(t *testing.T) {
			scratch := t.TempDir()
			cmd := ours(t, append([]string{"check", pack(t, notes(t, c.files), "--allow=import-missing").Path, "--user-config=folder=some folder"}, c.flags...)...)
			cmd.Env = append(os.Environ(), "API_KEY=1", "TMPDIR="+scratch)
			if c.fault != "" {
				refused(t, cmd, c.fault)
			} else {
				assert.Contains(t, testkit.Run(t, cmd).Stdout, "notes 1.0.0 started and offers 2 tools")
			}
			left, _ := os.ReadDir(scratch)
			assert.Empty(t, left)
		})
	}
}
