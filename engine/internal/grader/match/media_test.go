package match_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestFilesOfRealProgramsAreJudgedAsTheirNamesSay(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/media/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			solutions, _ := filepath.Glob(folder + "/solution.*")
			name := "d/" + filepath.Base(solutions[0])
			s := scenario{seed: files{"d/note.txt": "a\n"}, solution: files{name: testkit.ReadFile(t, solutions[0])}}
			script := s.script(t)
			states, _ := filepath.Glob(folder + "/*-*")
			for _, state := range states {
				result := grade(t, script, s.home(t, files{name: testkit.ReadFile(t, state)}))
				assert.Equal(t, strings.HasPrefix(filepath.Base(state), "right-"), result.Score == 1, "%s: %s", state, result.Checks[0].Saw)
			}
		})
	}
}

func TestPicturesGivesPagesAndFrames(t *testing.T) {
	t.Parallel()
	for name, sizes := range map[string][]image.Point{
		"pdf/solution.pdf":             {{264, 136}},
		"gif/solution.gif":             {{97, 49}, {97, 49}},
		"jpeg/right-orientation-6.jpg": {{97, 49}},
		"wav/solution.wav":             nil,
	} {
		pictures, err := document.Pictures(name, []byte(testkit.ReadFile(t, "testdata/media/"+name)), 2)
		require.NoError(t, err)
		var got []image.Point
		for _, picture := range pictures {
			got = append(got, picture.Bounds().Size())
		}
		assert.Equal(t, sizes, got, name)
	}
}

// A picture of this size is cached, and the cache must do without its pixels.
func TestALargePictureIsStoredWithoutItsPixels(t *testing.T) {
	t.Parallel()
	grey := func(spot uint8) string {
		picture := image.NewGray(image.Rect(0, 0, 1000, 1000))
		for i := range picture.Pix {
			picture.Pix[i] = uint8(i % 1000 / 8)
		}
		for row := range 4 {
			copy(picture.Pix[500_000+1000*row:], bytes.Repeat([]byte{spot}, 4))
		}
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, picture))
		return file.String()
	}
	s := scenario{
		seed: files{"d/a.png": grey(0)}, solution: files{"d/a.png": grey(200)},
		right: []files{{"d/a.png": grey(203)}}, wrong: map[string]files{"d/a.png, picture": {"d/a.png": grey(120)}},
	}
	script, err := os.Stat(s.script(t))
	require.NoError(t, err)
	assert.Less(t, script.Size(), int64(30_000))
	exact := s
	exact.check, exact.right, exact.wrong = `"require": ["pixels"]`, nil, map[string]files{"picture": s.right[0]}
	run(t, map[string]scenario{"close": s, "exact": exact})
}

// edit is a task on one file. Each end state is the solution with some texts replaced, which alternate with their replacements.
func edit(name, seed, solution string, right [][]string, wrong map[string][]string) scenario {
	changed := func(pairs []string) files { return files{name: strings.NewReplacer(pairs...).Replace(solution)} }
	s := scenario{seed: files{name: seed}, solution: files{name: solution}, wrong: map[string]files{}}
	for _, pairs := range right {
		s.right = append(s.right, changed(pairs))
	}
	for message, pairs := range wrong {
		s.wrong[message] = changed(pairs)
	}
	return s
}

func TestSettingsMailAndCardsAreReadByTheirFields(t *testing.T) {
	const (
		oldEvent = "BEGIN:VEVENT\r\nUID:1\r\nDTSTAMP:20260101T000000Z\r\nDTSTART:20260301T090000Z\r\nSUMMARY:Dentist\r\nEND:VEVENT\r\n"
		newEvent = "BEGIN:VEVENT\r\nUID:2\r\nDTSTART;TZID=Europe/Berlin:20260402T120000\r\nSUMMARY:Lunch\\, late\r\nRRULE:FREQ=DAILY;COUNT=2\r\nEND:VEVENT\r\n"
		oldMail  = "From a Mon Jan  1 00:00:00 2026\nFrom: a@example.com\nMessage-ID: <1@x>\nSubject: Old\n\nHello\n\n"
		newMail  = "From: Zoë <z@example.com>\nTo: a@example.com, b@example.com\nDate: Fri, 2 Jan 2026 10:00:00 +0000\nMessage-ID: <2@x>\nSubject: Café\n" +
			"Content-Type: multipart/mixed; boundary=AA\n\n--AA\nContent-Type: text/plain; charset=utf-8; format=flowed\n\nSee the café bill.\n" +
			"--AA\nContent-Type: text/csv\nContent-Disposition: attachment; filename=bill.csv\n\na,50\n--AA--\n"
	)
	calendar := func(events string) string { return "BEGIN:VCALENDAR\r\nPRODID:one\r\n" + events + "END:VCALENDAR\r\n" }
	run(t, map[string]scenario{
		"yaml": edit("d/a.yaml", "a: 1\n", "base: &b {x: 1}\nuse:\n  <<: *b\n  y: 'no'\nmode: 0644\nref: !Ref z\n",
			[][]string{{"<<: *b", "x: 1.0 # one", "'", `"`}, {"mode: 0644\nref: !Ref z\n", "ref: !Ref z\nmode: 0644\n"}},
			map[string][]string{
				"/use/y": {"'no'", "no"}, "/mode": {"0644", "644"}, "/ref, tag": {"!Ref ", ""}, "/base/x": {"x: 1", "x: '1'"},
				"repeats the key mode": {"ref:", "mode:"}, "document 1": {"ref:", "---\nref:"}, "nested deeper than the limit": {"{x: 1}", "[*b]"},
			}),
		"toml": edit("d/a.toml", "a = 1\n", "[t]\nn = 1000\nday = 2026-01-02\n[[u]]\nk = \"[v\"\n",
			[][]string{{"[t]\nn = 1000\nday", "t.n = 1_000 # c\nt.day", `"`, "'"}, {"[[u]]\nk = \"[v\"\n", "", "[t]", "u = [{k = '[v'}]\n[t]"}},
			map[string][]string{
				"/t/n": {"1000", "'1000'"}, "/t/day": {"01-02", "01-02T00:00:00"}, "not TOML": {"[t]", "[t"},
				"nested deeper than the limit": {"1000", strings.Repeat(`["]",`, 5000)},
			}),
		"icalendar": edit("d/a.ics", calendar(oldEvent), calendar(oldEvent+newEvent),
			[][]string{{oldEvent + newEvent, newEvent + oldEvent}, {"UID:2", "UID:9", "one", "two", "20260101", "20270101", `Lunch\,`, "Lu\r\n nch,", "FREQ=DAILY;COUNT=2", "COUNT=2;FREQ=DAILY"}},
			map[string][]string{
				"event 1, UID": {"UID:1", "UID:9"}, "event 2, DTSTART": {"Berlin", "London"}, "X-NOTE": {"UID:2", "UID:2\r\nX-NOTE:a"},
				"no property": {"UID:2", "UID:2\r\nstray"}, "do not match": {"END:VCALENDAR", ""},
			}),
		"vcard": edit("d/a.vcf", "", "BEGIN:VCARD\nFN:Zoë\nN:Z;;;;\nTEL;TYPE=home,voice:1\nUID:1\nEND:VCARD\n",
			[][]string{{"FN:Zoë", "FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Zo=\n=C3=AB", "TYPE=home,voice", "VOICE;HOME", "UID:1", "UID:2\nREV:3", "Z;;;;", "Z"}},
			map[string][]string{"card 1, TEL": {"home", "work"}, "card 1, N": {"Z;;;;", ";Z;;;"}}),
		"mail": edit("d/a.eml", "", newMail,
			[][]string{
				{"AA", "BB", "<2@x>", "<3@y>\nUser-Agent: Other", "10:00", "11:30", "Café", "=?iso-8859-1?q?Caf=E9?=", "a@example.com, b@", "b@example.com, <a@", "example.com\nDate", "example.com>\nDate"},
				{"\n\na,50", "\nContent-Transfer-Encoding: base64\n\nYSw1MC4w", "utf-8", "iso-8859-15", "the café", "the \ncaf\xe9"},
			},
			map[string][]string{"bcc": {"Subject", "Bcc: c@example.com\nSubject"}, "piece 1, line 1": {"See", "Pay"}, "piece 2, content": {"a,50", "a,51"}, "file name": {"bill.csv", "b.csv"}}),
		"mbox": edit("d/Inbox", oldMail, oldMail+"From z Fri Jan  2 10:00:00 2026\n"+newMail,
			[][]string{{"<2@x>", "<3@y>", "10:00", "11:30"}},
			map[string][]string{"message 1, message-id": {"<1@x>", "<3@y>"}, "message 1": {oldMail, ""}, "message 2, subject": {"Café", "Tea"}}),
	})
}

func TestAccentsAndWindows1252(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	text := edit("d/a.txt", "a\n", composed+" “5 €”\n",
		[][]string{{composed, decomposed}, {"é", "\xe9", "“", "\x93", "”", "\x94", "€", "\x80"}}, map[string][]string{"line 1": {"é", "e\u0300"}})
	exact := text
	exact.check, exact.right, exact.wrong = `"require": ["encoding"]`, nil, map[string]files{"line 1": text.right[0]}
	run(t, map[string]scenario{
		"text": text, "required": exact,
		"keys": edit("d/a.json", "{}", `{"`+decomposed+`": 1}`, [][]string{{decomposed, composed}}, map[string][]string{"expected nothing": {"1}", `1, "` + composed + `": 1}`}}),
		"names": {
			seed: files{"d/a.txt": "a"}, solution: files{"d/" + composed + "/" + composed + ".txt": "b"},
			right: []files{{"d/" + decomposed + "/" + decomposed + ".txt": "b"}, {"d/" + composed + "/" + decomposed + ".txt": "b"}},
			wrong: map[string]files{"expected a file": {"d/cafe/cafe.txt": "b"}, "line 1": {"d/" + decomposed + "/" + decomposed + ".txt": "c"}},
		},
	})
}

func TestRangesOfFormattingFollowComposedAccents(t *testing.T) {
	text := func(word string) string {
		return `<abiword><section><p>` + word + ` <c props="font-weight:bold">bar</c> baz</p></section></abiword>`
	}
	run(t, map[string]scenario{"bold": {
		seed: files{"d/a.abw": text("caf\u00e9")}, solution: files{"d/b.txt": "b"},
		right: []files{{"d/b.txt": "b", "d/a.abw": text("cafe\u0301")}},
		wrong: map[string]files{"bold": {"d/b.txt": "b", "d/a.abw": strings.Replace(text("cafe\u0301"), "r</c>", "</c>r", 1)}},
	}})
}
