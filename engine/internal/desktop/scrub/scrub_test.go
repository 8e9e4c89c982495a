package scrub

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

var ada = Identity{Home: "/home/ada", User: "ada", HostName: "adas-laptop"}

func TestBoundaries(t *testing.T) {
	const same = ""
	for _, test := range []struct {
		id         Identity
		text, want string
	}{
		{ada, "/home/ada", "/home/user"},
		{ada, `a=/home/ada/x:/home/ada;'/home/ada' "/home/ada"` + "\r\n", `a=/home/user/x:/home/user;'/home/user' "/home/user"` + "\r\n"},
		{ada, "/home/adam /home/ada2 /home/ada.bak /home/ada-old /home/ada_x /home/adaé /home/ada\u0301 /home/ada%C3%A9", same},
		{ada, `file:///home/ada/a \/home\/ada\/b %2Fhome%2Fada%2Fc`, `file:///home/user/a \/home\/user\/b %2Fhome%2Fuser%2Fc`},
		{ada, "ada@adas-laptop, eve@adas-laptop, nada@adas-laptop", "user@localhost, eve@localhost, nada@localhost"},
		{ada, `adas-laptop.local (adas-laptop) x\nadas-laptop`, `localhost.local (localhost) x\nlocalhost`},
		{ada, "ada, adas-laptop2, old-adas-laptop, www.adas-laptop", same},
		{Identity{Home: "/home/josé"}, "/home/josé/a file:///home/jos%C3%A9/a", "/home/user/a file:///home/user/a"},
		{Identity{Home: "/root"}, `/root/a file:///root "\n/root"`, `/home/user/a file:///home/user "\n/home/user"`},
		{Identity{Home: "/root"}, "<root></root> /var/root/a", same},
		{Identity{Home: "/home/pi", User: "pi", HostName: "pi"}, "pi@pi has pi", "user@localhost has pi"},
		{Identity{User: "ada", HostName: "ubuntu", KeepHostName: true}, "ada@ubuntu runs ubuntu", "user@localhost runs ubuntu"},
		{Identity{Home: "/home/ada", HostName: "user"}, "/home/ada", "/home/user"},
	} {
		if test.want == same {
			test.want = test.text
		}
		assert.Equal(t, test.want, test.id.Text(test.text))
	}
}

func TestTheComputersOwnIdentityIsNone(t *testing.T) {
	require.Equal(t, []string{"/home/ada", "ada@adas-laptop", "adas-laptop"}, ada.Strings())
	require.Empty(t, Identity{Home: ComputerHome, User: "user", HostName: "localhost"}.Strings())
}

// inPieces makes every seam between two writes occur.
func inPieces(content string, size int) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		for rest := content; rest != ""; rest = rest[min(size, len(rest)):] {
			if _, err := io.WriteString(w, rest[:min(size, len(rest))]); err != nil {
				return err
			}
		}
		return nil
	})
}

func scrubbed(t *testing.T, name string, source tree.Source) (string, Outcome) {
	t.Helper()
	outcome, err := ada.Scrubber().File(name, source)
	require.NoError(t, err)
	content, err := outcome.Source.Read(1 << 30)
	require.NoError(t, err)
	outcome.Source = tree.Source{}
	return string(content), outcome
}

func utf16Of(order unicode.Endianness, s string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}

func TestFiles(t *testing.T) {
	changed, left, both := Outcome{Scrubbed: true}, Outcome{Unscrubbed: true}, Outcome{Scrubbed: true, Unscrubbed: true}
	home := Outcome{Unscrubbed: true, HoldsHome: true}
	for _, test := range []struct {
		name, content, want string
		outcome             Outcome
	}{
		{"plain", "nothing of /home/adam", "", Outcome{}},
		{"bom", "\ufeff/home/ada\r\n", "\ufeff/home/user\r\n", changed},
		{"keys", "[adas-laptop]\nlast=/home/ada\n", "[localhost]\nlast=/home/user\n", changed},
		{"json", `{"adas-laptop": ["adas-laptop", {"a\"": "ada@adas-laptop", "adas-laptop": 1}], "/home/ada/x": 1}`,
			`{"adas-laptop": ["localhost", {"a\"": "user@localhost", "adas-laptop": 1}], "/home/user/x": 1}`, both},
		{"xml", `<adas-laptop adas-laptop='>adas-laptop'><!-- it's <adas-laptop -->adas-laptop<![CDATA[<adas-laptop]]></adas-laptop>`,
			`<adas-laptop adas-laptop='>localhost'><!-- it's <localhost -->localhost<![CDATA[<localhost]]></adas-laptop>`, both},
		{"little", utf16Of(unicode.LittleEndian, "😀 /home/ada/é"), utf16Of(unicode.LittleEndian, "😀 /home/user/é"), changed},
		{"big", utf16Of(unicode.BigEndian, "😀 /home/ada/é"), utf16Of(unicode.BigEndian, "😀 /home/user/é"), changed},
		{"no mark", utf16Of(unicode.LittleEndian, "/home/ada")[2:], "", home},
		{"binary", "\x00\x09/home/adaNEXT", "", home},
		{"host in binary", "\x00adas-laptop", "", left},
		{"latin", "/home/ada/caf\xe9", "", home},
		{"broken gzip", "\x1f\x8b\x08\x00 and so on", "", left},
	} {
		if test.want == "" {
			test.want = test.content
		}
		for _, size := range []int{1, 7, 1000} {
			content, outcome := scrubbed(t, test.name, inPieces(test.content, size))
			assert.Equal(t, test.want, content, test.name)
			assert.Equal(t, test.outcome, outcome, test.name)
		}
	}
}

func gzipped(t *testing.T, content string) tree.Source {
	t.Helper()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Name, writer.ModTime, writer.OS = "of-ada.txt", time.Unix(1e9, 0), 3
	_, err := io.WriteString(writer, content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return tree.Bytes(packed.Bytes())
}

func TestGzip(t *testing.T) {
	for _, test := range []struct {
		content, want string
		outcome       Outcome
	}{
		{"<a>/home/ada</a>", "<a>/home/user</a>", Outcome{Scrubbed: true}},
		{"nothing", "nothing", Outcome{Recompressed: true}},
		{"", "", Outcome{Recompressed: true}},
		{"\x00/home/ada", "\x00/home/ada", Outcome{Recompressed: true, Unscrubbed: true, HoldsHome: true}},
	} {
		packed, outcome := scrubbed(t, "a.gz", gzipped(t, test.content))
		require.Equal(t, test.outcome, outcome)
		reader, err := gzip.NewReader(strings.NewReader(packed))
		require.NoError(t, err)
		require.Equal(t, gzip.Header{OS: 255}, reader.Header)
		content, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.Equal(t, test.want, string(content))

		again, outcome := scrubbed(t, "a.gz", tree.Text(packed))
		require.Equal(t, packed, again)
		require.False(t, outcome.Recompressed)
	}
	_, outcome := scrubbed(t, "bomb.gz", gzipped(t, strings.Repeat("a", 1<<20)))
	require.Equal(t, Outcome{Unscrubbed: true}, outcome)
}

func TestTextTooLargeForAViewIsScrubbed(t *testing.T) {
	filler := strings.Repeat("x", sniff.MaxBytes)
	content, _ := scrubbed(t, "log", inPieces(filler+" /home/ada", 128<<10))
	require.Equal(t, " /home/user", content[len(filler):])
}

// How the input is cut into writes must make no difference.
func FuzzRewriter(f *testing.F) {
	f.Add(`{"adas-laptop": "/home/adaé /home/ada/ada@adas-laptop\nadas-laptop"}`, uint8(2))
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		for _, format := range []string{sniff.Text, sniff.JSON, sniff.XML} {
			var whole, pieces strings.Builder
			kind := sniff.Kind{Format: format, Encoding: text.UTF8}
			_, err := ada.Scrubber().rewrite(&whole, tree.Text(content), kind)
			require.NoError(t, err)
			_, err = ada.Scrubber().rewrite(&pieces, inPieces(content, int(size)+1), kind)
			require.NoError(t, err)
			require.Equal(t, whole.String(), pieces.String())
		}
	})
}
