//go:build unix

package skill_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const desktopID = "desktop-0123456789abcdef0123456789abcdef"

func TestOfficialClientDrivesTheBundle(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	dir, command := unpack(t, examples(t).Path(teamBundle))
	testkit.Run(t, exec.Command(testkit.Peer(t, "npm/node_modules/.bin/mcpb"), "validate", filepath.Join(dir, "manifest.json")))
	desktop := u.startThroughSDK(command)

	var served []any
	for _, tool := range desktop.ask(`{"method": "tools/list"}`)["result"].(object)["tools"].([]any) {
		served = append(served, object{"name": tool.(object)["name"], "description": tool.(object)["description"]})
	}
	require.Len(t, served, 4)
	assert.Equal(t, parse(t, testkit.ReadFile(t, dir, "manifest.json"))["tools"], served)

	want := teamText(t, "conduct", "review")
	preview := desktop.call("preview", object{})
	id := preview.field("session_id")
	assert.Regexp(t, `^desktop-[0-9a-f]{32}$`, id)
	assert.NotEqual(t, id, desktop.call("preview", object{}).field("session_id"))
	assert.Equal(t, sum(want), preview.field("content_ref"))
	assert.Equal(t, "skills/team/terminal.md (it is only for claude-code and codex)", preview.field("unavailable"))
	assert.NotContains(t, preview, "# Conduct")
	assert.NoDirExists(t, u.state)

	session := object{"session_id": id}
	view := func() object { return u.json("session", "status", "--host", "claude-desktop", "--session", id) }
	assert.Contains(t, desktop.refusal("use", object{"session_id": id, "expected_content_ref": sum("other")}), "nothing was delivered")
	assert.NoFileExists(t, u.receipt("claude-desktop", id))

	first := desktop.call("use", object{"session_id": id, "expected_content_ref": sum(want)})
	assert.Equal(t, want, first.instructions())
	assert.Regexp(t, `^agentpack end [0-9a-f]{12}$`, first.marker())
	written, err := os.Stat(u.receipt("claude-desktop", id))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), written.Mode())

	retry := desktop.call("use", session)
	assert.Equal(t, strings.Replace(string(first), "repeat: false", "repeat: true", 1), string(retry))
	after, err := os.Stat(u.receipt("claude-desktop", id))
	require.NoError(t, err)
	assert.True(t, os.SameFile(written, after), "a retry writes nothing")

	status := desktop.call("status", session)
	assert.Equal(t, "false", status.field("latest_end_confirmed"))
	assert.NotContains(t, status, first.marker())
	assert.NotContains(t, desktop.refusal("status", object{"session_id": id, "end_marker_seen": "agentpack end 000000000000"}), first.marker())
	seen := object{"session_id": id, "end_marker_seen": " " + first.marker() + "\n"}
	assert.Equal(t, "true", desktop.call("status", seen).field("latest_end_confirmed"))
	confirmed := view()
	assert.Subset(t, confirmed, object{"enabled": true, "active_content_ref": sum(want), "latest_end_confirmed": true, "project_scope": "none"})
	desktop.call("status", seen)
	assert.Equal(t, confirmed, view(), "the first stamp stays")

	off := desktop.call("off", session)
	assert.Equal(t, "false", off.field("enabled"))
	assert.Contains(t, off, "cannot be taken back")
	assert.Subset(t, view(), object{"active_content_ref": nil, "clean_exclusion_requires_new_session": true, "context_retracted": false})

	second := desktop.call("use", session)
	assert.Equal(t, want, second.instructions())
	assert.NotEqual(t, first.marker(), second.marker())
	desktop.refusal("status", seen)
	final := view()
	assert.Equal(t, []any{first.marker(), second.marker()}, deliveries(final, "end_marker"))
	assert.Equal(t, false, final["latest_end_confirmed"])
	assert.Equal(t, want, testkit.ReadFile(t, deliveries(final, "snapshot_path")[1].(string)))
}

func TestGoAndNodeComposeTheSame(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(6, 6))
	domains := []string{"10", "9", "Zed", "snake_case", "a.b", "constructor", "team/web"}
	pick := func() (chosen []string) {
		for _, i := range random.Perm(len(domains))[:1+random.IntN(3)] {
			chosen = append(chosen, domains[i])
		}
		return chosen
	}
	// UTF-16, in which JavaScript sorts, puts the last two names the other way round.
	names := []string{"a", "B", "a-b", "a/b", "é", "10", "9", "ﬁ", "😀"}
	bodies := []string{"\ufeffcrlf\r\n\r\n", "😀 \u2028 \u00a0", `"quotes" \n <&> ${x} $&`, "\n\n    indented", "\x1b[0m \u0085"}
	files, targets := map[string]string{}, []string{}
	declarations := load
	for i, name := range names {
		files[name+".md"] = bodies[i%len(bodies)] + fmt.Sprint(i)
		targets = append(targets, fmt.Sprintf(`":t%d"`, i))
		declarations += fmt.Sprintf("instructions(name = \"t%d\", srcs = [\"%s.md\"], domains = [\"%s\"], core = %s)\n",
			i, name, strings.Join(append(pick(), domains[i%len(domains)]), `", "`), map[bool]string{true: "True", false: "False"}[i == 4])
	}
	files["BUILD"] = declarations + fmt.Sprintf(`instructions_skill(name = "s", instructions = [%[1]s], default_domains = ["9"])
instructions_mcpb(name = "b", instructions = reversed([%[1]s]), default_domains = ["9"])`, strings.Join(targets, ", "))
	w := build(t, testkit.NewWorkspace(t, files))

	u := newUser(t)
	_, command := unpack(t, w.Path("agentpack-bin/b.mcpb"))
	desktop := u.startServer(command)
	selections := [][]string{nil, {"all"}}
	for range 10 {
		selections = append(selections, pick())
	}
	refs := map[string]bool{}
	for _, selection := range selections {
		flags := []string{"--session", "one", "--library", w.Path("agentpack-bin/s"), "--json"}
		if selection != nil {
			flags = append(flags, "--domains", strings.Join(selection, ","))
		}
		engine := u.json(append([]string{"session", "use"}, flags...)...)
		preview := u.json(append([]string{"session", "preview"}, flags...)...)
		node, nodePreview := desktop.call("use", object{"domains": selection}), desktop.call("preview", object{"domains": selection})
		assert.Equal(t, engine["instruction_text"], node.instructions(), selection)
		assert.Equal(t, engine["content_ref"], node.field("content_ref"))
		assert.Equal(t, sum(node.instructions()), node.field("content_ref"))
		assert.Equal(t, preview["revision"], nodePreview.field("revision"))
		assert.Equal(t, fmt.Sprint(preview["instruction_characters"]), nodePreview.field("instruction_characters"))
		assert.Equal(t, fmt.Sprint(preview["selection"]), "["+strings.ReplaceAll(nodePreview.field("selection"), ",", "")+"]")
		refs[node.field("content_ref")] = true
	}
	assert.Greater(t, len(refs), 4, "the selections differ")
}

func TestBlankSelectionActsAsOff(t *testing.T) {
	t.Parallel()
	w := build(t, testkit.NewWorkspace(t, map[string]string{
		"fits.md": "for all", "codex.md": "for Codex alone",
		"BUILD": load + `instructions(name = "fits", srcs = ["fits.md"], domains = ["fits"])
instructions(name = "codex", srcs = ["codex.md"], domains = ["codex"], hosts = ["codex"])
instructions_skill(name = "s", instructions = [":fits", ":codex"])
instructions_mcpb(name = "b", instructions = [":fits", ":codex"])`,
	}))
	u := newUser(t)
	_, command := unpack(t, w.Path("agentpack-bin/b.mcpb"))
	desktop := u.startServer(command)
	desktop.call("use", object{"session_id": desktopID, "domains": []string{"fits"}})

	blank := desktop.call("use", object{"session_id": desktopID, "domains": []string{"codex"}})
	assert.Equal(t, []string{"false", "1"}, []string{blank.field("enabled"), blank.field("deliveries")})
	flags := []string{"session", "use", "--host", "claude-code", "--session", "one", "--library", w.Path("agentpack-bin/s"), "--json", "--domains"}
	u.json(append(flags, "fits")...)
	outcome := u.json(append(flags, "codex")...)
	assert.Subset(t, outcome, object{"enabled": false, "unavailable": []any{object{"ref": "codex.md", "reason": "it is only for codex"}}})
	assert.Len(t, outcome["deliveries"], 1)
}

func TestServerProtocol(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, command := unpack(t, examples(t).Path(teamBundle))
	desktop := u.startServer(command)

	assert.Equal(t, object{"jsonrpc": "2.0", "id": "\u2028é", "result": object{}},
		desktop.ask("{\"method\": \"notifications/initialized\"}\n\n{\"id\": \"\u2028é\", \"method\": \"ping\"}\r"))
	for asked, want := range map[string]string{"2024-11-05": "2024-11-05", "2025-06-18": "2025-06-18", "1999": "2025-11-25"} {
		reply := desktop.ask(`{"id": 0, "method": "initialize", "params": {"protocolVersion": "` + asked + `"}}`)
		assert.Equal(t, want, reply["result"].(object)["protocolVersion"])
	}
	for line, code := range map[string]float64{"{": -32700, "[]": -32600, "null": -32600, `{"id": 1}`: -32600, `{"id": 1, "method": "toString"}`: -32601} {
		assert.Equal(t, code, desktop.ask(line)["error"].(object)["code"], line)
	}
	for _, c := range []struct {
		tool      string
		arguments any
		want      string
	}{
		{"constructor", object{}, "choose from preview, use, status, off"},
		{"use", "review", "must be an object"},
		{"use", object{"domain": "review"}, `no argument "domain"`},
		{"use", object{"domains": "review"}, "a list of one or more strings"},
		{"use", object{"domains": []string{}}, "a list of one or more strings"},
		{"use", object{"domains": []string{"rust"}}, `no domain "rust"; choose from review, writing, all`},
		{"use", object{"session_id": 7}, "session_id must be a string"},
		{"status", object{}, "needs the session_id"},
		{"off", nil, "needs the session_id"},
	} {
		assert.Contains(t, desktop.refusal(c.tool, c.arguments), c.want)
	}
	assert.NoDirExists(t, u.state)
}

func TestEngineAndServerFindTheSameStateFolder(t *testing.T) {
	t.Parallel()
	_, command := unpack(t, examples(t).Path(teamBundle))
	for folder, variable := range map[string]string{".local/state/agentpack": "XDG_STATE_HOME=relative", "chosen": "AGENTPACK_STATE_DIR=~/chosen"} {
		u := newUser(t)
		variable = strings.Replace(variable, "~", u.home, 1)
		u.startServer(command, variable).call("use", object{"session_id": desktopID})
		assert.DirExists(t, filepath.Join(u.home, folder, "sessions"))
		status := u.command(testkit.Engine(t), "session", "status", "--host", "claude-desktop", "--session", desktopID)
		status.Env = append(status.Env, variable)
		assert.Equal(t, true, parse(t, testkit.Run(t, status).Stdout)["enabled"])
	}
}
