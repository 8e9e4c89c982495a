//go:build unix

package skill_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

const pageBytes = 24_000

// libraryOf builds the skill s and the bundle b, in which each text is a domain.
func libraryOf(t *testing.T, texts map[string]string) *testkit.Workspace {
	files := map[string]string{"BUILD": load + `FILES = glob(["*.md"])
[instructions(name = file[:-3] + "_item", srcs = [file], domains = [file[:-3]]) for file in FILES]
ITEMS = [file[:-3] + "_item" for file in FILES]
instructions_skill(name = "s", instructions = ITEMS, default_domains = ["all"])
instructions_mcpb(name = "b", instructions = ITEMS, default_domains = ["all"], skill_name = "s")`}
	for domain, text := range texts {
		files[domain+".md"] = text
	}
	return build(t, testkit.NewWorkspace(t, files))
}

// briefAfter checks that a result starts with this page, and returns the line that follows.
func briefAfter(t *testing.T, page string, result testkit.Result) object {
	t.Helper()
	require.Empty(t, result.Stderr, "Codex can put a second stream in the middle of the first")
	brief, found := strings.CutPrefix(result.Stdout, page)
	require.True(t, found, "the result is %.200q", result.Stdout)
	return parse(t, brief)
}

func TestEngineAndServerCutTheSamePages(t *testing.T) {
	t.Parallel()
	texts := map[string]string{
		"fits": strings.Repeat("é", pageBytes/2-1) + "x\n", "over": strings.Repeat("é", pageBytes/2) + "\n", "emoji": "x" + strings.Repeat("😀", pageBytes) + "\n",
	}
	random := rand.New(rand.NewPCG(15, 15))
	for i := range 3 {
		var text strings.Builder
		for text.Len() < 3*pageBytes {
			text.WriteString(strings.Repeat([]string{"a", "é", "簡", "😀", "b\n"}[random.IntN(5)], random.IntN(9000)))
		}
		texts[fmt.Sprint("random", i)] = text.String() + "end\n"
	}
	u, w := newUser(t), libraryOf(t, texts)
	_, command := unpack(t, w.Path("agentpack-bin/b.mcpb"))
	desktop := u.startServer(command)
	for domain, text := range texts {
		var joined string
		for page := "1"; page != ""; {
			// The second call is a repeat of the first, so both return the same delivery.
			node := desktop.call("use", object{"session_id": desktopID, "domains": []string{domain}, "page": page})
			engine := u.json("session", "use", "--json", "--host", "claude-desktop", "--session", desktopID,
				"--library", w.Path("agentpack-bin/s"), "--domains", domain, "--page", page)
			part := engine["instruction_text"].(string)
			require.Equal(t, node.instructions(), part, domain)
			assert.True(t, utf8.ValidString(part) && len(part) <= pageBytes)
			assert.Less(t, len(node)-len(part), 600)
			page, _ = engine["next_page"].(string)
			assert.Equal(t, page, node.field("next_page"))
			assert.Equal(t, page == "", engine["end_marker"] == node.marker())
			joined += part
		}
		assert.True(t, text == joined, domain)
	}
}

func TestOnlyEveryPageConfirms(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("A rule.\n", 3*pageBytes/8)
	u, w := newUser(t), libraryOf(t, map[string]string{"long": text, "other": "Other.\n" + text})
	link := u.json("skill", "register", w.Path("agentpack-bin/s"))["discovery_path"].(string)
	session := func(args ...string) testkit.Result { return testkit.Try(t, u.script(link, u.home, args...)) }
	page := func(args ...string) object {
		return briefAfter(t, text[:pageBytes], session(append([]string{"use", "--domains", "long"}, args...)...))
	}
	first := page() // Within a host, pages come unasked.
	assert.Subset(t, first, object{"page": 1.0, "pages": 3.0})
	marker := deliveries(parse(t, testkit.ReadFile(t, u.receipt("codex", "thread-1"))), "end_marker")[0].(string)
	second := page("--page", first["next_page"].(string))
	for _, shown := range []any{first, second, session("status"), session("use", "--json", "--domains", "long", "--page", first["next_page"].(string))} {
		assert.NotContains(t, fmt.Sprint(shown), marker)
	}
	for _, skipping := range []string{"3", "3" + first["next_page"].(string)[1:], "4-00000000", "-1"} {
		assert.Contains(t, session("use", "--domains", "long", "--page="+skipping).Stderr, "is not a page of this text")
	}
	assert.Contains(t, session("use", "--domains", "other", "--page", second["next_page"].(string)).Stderr, "with the same selection")
	assert.Equal(t, 2, session("status", "--end-marker-seen", "agentpack end 000000000000").Status)
	assert.Subset(t, parse(t, session("status").Stdout), object{"latest_end_confirmed": false})

	assert.Equal(t, marker, page("--page", second["next_page"].(string))["end_marker"])
	assert.Equal(t, object{"latest_end_confirmed": true}, parse(t, session("status", "--end-marker-seen", marker).Stdout))
	assert.Len(t, parse(t, session("status").Stdout)["deliveries"], 1)

	page()
	assert.Equal(t, 2, session("use", "--domains", "long", "--page", second["next_page"].(string)).Status, "a new delivery starts over")

	whole := testkit.Run(t, u.agentpack("session", "use", "--session", "by-hand", "--domains", "long"))
	assert.True(t, whole.Stdout == text, "outside a host, the text comes whole")
	assert.Subset(t, parse(t, whole.Stderr), object{"delivery": "returned-as-context", "active_content_ref": sum(text)})
	assert.NotContains(t, whole.Stderr, "agentpack end")
}

func TestDesktopWorksOnTheCommandLine(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), examples(t)
	u.json("skill", "register", w.Path(teamSkill), "--host", "claude-code")
	_, command := unpack(t, w.Path(teamBundle))
	desktop := u.startServer(command)

	used := u.json("session", "use", "--host", "claude-desktop", "--json")
	assert.Equal(t, teamText(t, "conduct", "review"), used["instruction_text"])
	id := used["session_id"].(string)
	session := func(args ...string) object {
		return u.json(append([]string{"session", "--host", "claude-desktop", "--session", id}, args...)...)
	}
	assert.Subset(t, session("use", "--json"), object{"repeat": true, "end_marker": used["end_marker"]})
	assert.Equal(t, true, session("status", "--end-marker-seen", used["end_marker"].(string))["latest_end_confirmed"])
	assert.Equal(t, "true", desktop.call("status", object{"session_id": id}).field("latest_end_confirmed"))
	assert.Equal(t, false, session("off")["enabled"])
	assert.Equal(t, "false", desktop.call("status", object{"session_id": id}).field("enabled"))
}

func TestTextArrivesWhereNoReceiptMayBeWritten(t *testing.T) {
	t.Parallel()
	u, w := newUser(t), libraryOf(t, map[string]string{"long": strings.Repeat("A rule.\n", pageBytes/8) + "The last.\n"})
	_, command := unpack(t, w.Path("agentpack-bin/b.mcpb"))
	require.NoError(t, os.MkdirAll(filepath.Join(u.state, "sessions"), 0o755))
	require.NoError(t, os.Chmod(filepath.Join(u.state, "sessions"), 0o555))
	if os.Geteuid() == 0 {
		// Root may write anywhere, unless it runs as a plain user of a namespace of its own.
		u.launcher = []string{testkit.Program(t, "unshare"), "--map-user=1000", "--map-group=1000"}
	}
	use := func(page string) object {
		return u.json("session", "use", "--json", "--session", "one", "--library", w.Path("agentpack-bin/s"), "--page", page)
	}
	first := use("1")
	assert.Subset(t, first, object{"receipt_kept": false, "ever_delivered": false})
	assert.Contains(t, first["receipt_setting"], filepath.Join(u.state, "sessions"))
	last := use(first["next_page"].(string))
	assert.Subset(t, last, object{"receipt_kept": false, "instruction_text": "The last.\n"})
	assert.NotContains(t, last, "end_marker")
	assert.Equal(t, false, u.json("session", "off", "--session", "one")["receipt_kept"])

	desktop := u.startServer(command)
	used := desktop.call("use", object{"session_id": desktopID})
	assert.Contains(t, used.field("receipt_kept"), "false, because")
	assert.Equal(t, "The last.\n", desktop.call("use", object{"session_id": desktopID, "page": used.field("next_page")}).instructions())
}
