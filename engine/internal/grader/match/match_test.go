package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func one(name string) func(content string) files {
	return func(content string) files { return files{name: content} }
}

var txt, csv, json, settings, svg = one("d/a.txt"), one("d/a.csv"), one("d/a.json"), one(".config/app/settings"), one("d/a.svg")

func TestTheHomeIsClosed(t *testing.T) {
	seed := files{"d/a.txt": "one\n", "d/b.txt": "two\n", "d/old/c.txt": "three\n", ".config/app/state": "1"}
	with := func(name, content string) files { return files{"d/a.txt": "one\nmore\n", name: content} }
	run(t, map[string]scenario{
		"an edit": {
			seed: seed, solution: txt("one\nmore\n"),
			right: []files{
				txt("\ufeffone\r\nmore\r\n\r\n"), with("d/b.txt", "two"), with(".config/app/state", "2"), with("d/.~lock.a.txt#", ""), with("d/a.txt~", "one\n"),
			},
			wrong: map[string]files{
				`d/a.txt, line 2: expected "more", saw nothing`: {}, `d/b.txt, line 1: expected "two", saw "2"`: with("d/b.txt", "2\n"),
				`d/a.txt, line 1: expected nothing, saw "zero"`: txt("zero\none\nmore\n"), "d/b.txt: expected a file, saw nothing": with("d/b.txt", gone),
				"d/z.txt~: expected nothing, saw a file": with("d/z.txt~", ""), "d/new: expected nothing, saw a folder": with("d/new/", ""),
				"saw that it is not text": txt("one\x00"),
			},
		},
		"a folder that is renamed": {
			seed: seed, solution: files{"d/old": gone, "d/new/c.txt": "three\n", "d/empty/": ""},
			right: []files{{"d/old": gone, "d/new/c.txt": "three\r\n", "d/empty/": ""}},
			wrong: map[string]files{
				"d/old: expected nothing, saw a folder":     {"d/old/c.txt": gone, "d/old/": "", "d/new/c.txt": "three\n", "d/empty/": ""},
				"d/empty: expected a folder, saw a file":    {"d/old": gone, "d/new/c.txt": "three\n", "d/empty": ""},
				"d/old/c.txt: expected nothing, saw a file": {"d/new/c.txt": "three\n", "d/empty/": ""},
			},
		},
		"a backup that is deleted": {
			seed: files{"d/a.txt": "one\n", "d/a.txt.bak": ""}, solution: files{"d/a.txt": "two\n", "d/a.txt.bak": gone},
			wrong: map[string]files{"d/a.txt.bak: expected nothing": txt("two\n")},
		},
		"a file that is unpacked": {
			seed: files{"d/a.txt.gz": testkit.Gzip(t, "one\n")}, solution: txt("one\n"),
			wrong: map[string]files{`compression: expected nothing, saw "gzip"`: txt(testkit.Gzip(t, "one\n"))},
		},
		"one path": {
			seed: seed, solution: txt("one\nmore\n"), check: `"path": "d/a.txt"`,
			right: []files{with("d/b.txt", gone)}, wrong: map[string]files{"line 2": txt("one\nless\n")},
		},
		"free files": {
			seed: seed, solution: txt("one\nmore\n"), check: `"free": [{"kind": "files", "glob": "d/**/c.*"}]`,
			right: []files{with("d/old/c.txt", gone), with("d/x/y/c.log", "")}, wrong: map[string]files{"d/old/cc.txt": with("d/old/cc.txt", "")},
		},
		"requirements": {
			seed: seed, solution: txt("one\nmore\n"), check: `"require": ["line_ends", "encoding", "blank_lines", "backups", "hidden_files"]`,
			wrong: map[string]files{
				`line ends: expected "LF", saw "CRLF"`: txt("one\r\nmore\r\n"), "byte order mark": txt("\ufeffone\nmore\n"), "saw an empty line": txt("one\nmore\n\n"),
				"d/a.txt~": with("d/a.txt~", ""), ".config/app/state": with(".config/app/state", "2"),
			},
		},
	})
}

func TestValuesKeepTheirMeaning(t *testing.T) {
	const rows = "CREATE TABLE notes(id INTEGER PRIMARY KEY, text); INSERT INTO notes VALUES (1, 'a');"
	database := func(more string) files { return files{"d/a.db": testkit.Database(t, rows+more)} }
	drawing := func(body string) files { return svg(`<svg xmlns="http://www.w3.org/2000/svg">` + body + `</svg>`) }
	run(t, map[string]scenario{
		"JSON": {
			seed: json(`{"id": 1234567890123456789, "zero": -0.0, "n": 1}`), solution: json(`{"id": 1234567890123456789, "zero": -0.0, "n": 2.5}`),
			right: []files{json("// Mine.\n{\"n\": 25e-1, \"zero\": 0, \"id\": 1234567890123456789,}")},
			wrong: map[string]files{
				"/id: expected 1234567890123456789, saw 1234567890123456788": json(`{"id": 1234567890123456788, "zero": 0, "n": 2.5}`),
				`/n: expected 2.5, saw "2.5"`:                                json(`{"id": 1234567890123456789, "zero": 0, "n": "2.5"}`), "it is not JSON": json(`{"n": NaN}`),
			},
		},
		"a Latin-1 letter": {
			seed: csv("caf\xe9,007\n"), solution: csv("caf\xe9,007,1\n"),
			right: []files{csv("\"café\",007,1.0\n")}, wrong: map[string]files{`B1: expected "007", saw 7`: csv("caf\xe9,7,1\n")},
		},
		"a cent in a large sum": {
			seed: csv("1\n"), solution: csv("12345678901.23\n"), right: []files{csv("1.234567890123E+10\n")}, wrong: map[string]files{"A1": csv("12345678901.24\n")},
		},
		"a full-text table": {
			seed: database("CREATE VIRTUAL TABLE f USING fts5(t);"), solution: database("CREATE VIRTUAL TABLE f USING fts5(t); INSERT INTO f VALUES ('x');"),
			wrong: map[string]files{"/f_content/1/c0": database("CREATE VIRTUAL TABLE f USING fts5(t); INSERT INTO f VALUES ('y');")},
		},
		"a row with another id": {
			seed: database(""), solution: database("INSERT INTO notes VALUES (2, 'b');"), check: `"free": [{"kind": "at", "address": "/notes/2/id"}]`,
			right: []files{database("INSERT INTO notes VALUES (9, 'b');")},
			wrong: map[string]files{"/notes/2: expected record": database("INSERT INTO notes VALUES (9, 'c');")},
		},
		"a shape that was moved and moved back": {
			seed: drawing(`<rect/><path d="M0 0A1 1 0 0 0 4 0"/>`), solution: drawing(`<rect width="5"/><path d="M0 0A1 1 0 0 0 4 0"/>`),
			right: []files{drawing(`<rect x="0" y="2.78e-08" width="5px"/><path d="m0 0a2 2 0 0 0 4 0"/>`)},
			wrong: map[string]files{"/@y": drawing(`<rect y="1" width="5"/><path d="M0 0A1 1 0 0 0 4 0"/>`)},
		},
		"a path": {
			seed:     drawing(`<g stroke="#00f"><path d="M 10,10 H 30 S 40,20 50,10 A 5,5 0 0 1 60,10 L 10,10 Z"/></g>`),
			solution: drawing(`<g stroke="#00f"><path fill="red" d="M 10,10 H 30 S 40,20 50,10 A 5,5 0 0 1 60,10 L 10,10 Z"/></g>`),
			right: []files{
				drawing(`<g style="stroke:blue"><path id="path8" style="fill:#FF0000;fill-opacity:1" d="m10 10 20.000001 0c0 0 10 10 20 0a5 5 0 0110 0z"/></g>`),
			},
			wrong: map[string]files{
				"/svg[1]/g[1]/path[1]/@d":      drawing(`<g stroke="#00f"><path fill="red" d="M 10,10 H 30 S 40,20 50,10 A 5,5 0 0 0 60,10 Z"/></g>`),
				"/svg[1]/g[1]/path[1]/@stroke": drawing(`<g stroke="#00f"><path fill="red" stroke="none" d="M 10,10 H 30 S 40,20 50,10 A 5,5 0 0 1 60,10 Z"/></g>`),
			},
		},
	})
}

func TestFreedoms(t *testing.T) {
	free := func(fields string) string { return `"free": [{` + fields + `}]` }
	empty := txt("")
	run(t, map[string]scenario{
		"at a column": {
			seed: csv("a,b\n1,2\n"), solution: csv("a,b\n1,3\n"), check: free(`"kind": "at", "address": "C:D"`),
			right: []files{csv("a,b,x\n1,3\n,,,y\n")}, wrong: map[string]files{"E2": csv("a,b\n1,3,,,z\n")},
		},
		"at a line": {
			seed: empty, solution: txt("a\nb\nc\n"), check: free(`"kind": "at", "address": "line 2"`),
			right: []files{txt("a\nx\nc\n"), txt("a\nc\n")}, wrong: map[string]files{"line 3": txt("a\nb\nx\n")},
		},
		"values": {
			seed: json("{}"), solution: json(`{"n": 5, "word": "ab1", "pick": "x", "ink": "#800080"}`),
			check: `"free": [{"kind": "value", "address": "/n", "between": [1, 9]}, {"kind": "value", "address": "/word", "matches": "(?i:ab)\\d"},
				{"kind": "value", "address": "/pick", "one_of": ["x", "y"]}, {"kind": "value", "address": "/ink", "colour": "purple"}]`,
			right: []files{json(`{"n": 9, "word": "AB7", "pick": "y", "ink": "#7030a0"}`)},
			wrong: map[string]files{
				"/n": json(`{"n": 9.1, "word": "ab1", "pick": "x", "ink": "#800080"}`), "/word": json(`{"n": 5, "word": "ab1\n", "pick": "x", "ink": "#800080"}`),
				"/pick": json(`{"n": 5, "word": "ab1", "ink": "#800080"}`), "/ink": json(`{"n": 5, "word": "ab1", "pick": "x", "ink": "#0000ff"}`),
			},
		},
		"numbers": {
			seed: txt("rate 0.5\n"), solution: txt("rate 0.5\ntotal 0.1\n"), check: free(`"kind": "numbers", "tolerance": 0.005`),
			right: []files{txt("rate 0.5\ntotal 0.105\n")},
			wrong: map[string]files{"line 2": txt("rate 0.5\ntotal 0.106\n"), "line 1": txt("rate 0.501\ntotal 0.1\n")},
		},
		"ties": {
			seed: empty, solution: csv("who,score\na,9\nb,9\nc,5\n"), check: free(`"kind": "order", "address": "2:", "sorted_by": "score"`),
			right: []files{csv("who,score\nb,9\na,9\nc,5\n")},
			wrong: map[string]files{`saw "c"`: csv("who,score\nc,5\na,9\nb,9\n"), `expected "b", saw "a"`: csv("who,score\na,9\na,9\nc,5\n")},
		},
		"members": {
			seed: json("{}"), solution: json(`{"tags": [[1, 2], [3]], "steps": [1, 2]}`), check: free(`"kind": "order", "address": "/tags"`),
			right: []files{json(`{"tags": [[3], [1, 2]], "steps": [1, 2]}`)},
			wrong: map[string]files{"/steps/0": json(`{"tags": [[1, 2], [3]], "steps": [2, 1]}`), "/tags/0/0": json(`{"tags": [[2, 1], [3]], "steps": [1, 2]}`)},
		},
	})
}

func TestAnApplicationsOwnFilesAreOpen(t *testing.T) {
	entries := func(pairs ...string) files {
		var body string
		for i := 0; i < len(pairs); i += 2 {
			body += fmt.Sprintf(`<property name=%q value=%q/>`, pairs[i], pairs[i+1])
		}
		return settings("<channel>" + body + "</channel>")
	}
	run(t, map[string]scenario{
		"XML": {
			seed: entries("view", "icons", "hidden", "false", "old", "1"), solution: entries("view", "icons", "hidden", "true"),
			right: []files{entries("width", "800", "hidden", "true", "view", "list")},
			wrong: map[string]files{
				`/channel[1]/property[2]/@value: expected "true", saw "false"`: entries("view", "true", "hidden", "false"),
				"/channel[1]/property[3]: expected nothing":                    entries("hidden", "true", "old", "1"),
			},
		},
		"lines": {
			seed: settings("set a\nset b\n"), solution: settings("set a\nset c\n"),
			right: []files{settings("set c\nset z\n")}, wrong: map[string]files{`saw "set b"`: settings("set a\nset b\nset c\n")},
		},
		"a list that is only reordered": {
			seed: settings(`{"tabs": ["a", "b"], "w": 1}`), solution: settings(`{"tabs": ["b", "a"], "w": 1}`),
			right: []files{settings(`{"tabs": ["b", "a"], "w": 2}`)}, wrong: map[string]files{"/tabs/0": {}},
		},
		"an idle state": {
			seed: settings("[main]\nsaved=1\n"), idle: settings("[main]\nsaved=2\nwrap=no\nbare\n"), solution: settings("[main]\nsaved=3\nwrap=yes\nbare\n"),
			right: []files{settings("[main]\nsaved=4\nwrap=yes\n")}, wrong: map[string]files{"/main/wrap": settings("[main]\nsaved=3\nwrap=no\n")},
		},
	})
}

func TestWhatASaveChangesMayBeEitherWay(t *testing.T) {
	run(t, map[string]scenario{"JSON": {
		seed: json(`{"n": 1, "format": 1, "legacy": 0}`), idle: json(`{"n": 1, "format": 2, "added": 0}`), solution: json(`{"n": 2, "format": 2, "added": 0}`),
		right: []files{json(`{"n": 2, "format": 1, "legacy": 0}`)},
		wrong: map[string]files{"/format": json(`{"n": 2, "format": 3}`), "/added": json(`{"n": 2, "format": 2, "added": 1}`)},
	}})
}

func TestTheBuildRefusesWhatItCannotGrade(t *testing.T) {
	edit := func(check string) scenario {
		return scenario{seed: csv("a\n1\n"), solution: csv("a\n2\n"), check: check}
	}
	for message, s := range map[string]scenario{
		`require = ["line_ends"]`: {seed: txt("a\n"), solution: txt("a\r\n")},
		"limit of 100 levels":     {seed: json("[]"), solution: json(strings.Repeat("[", 200) + strings.Repeat("]", 200))},
		"not a zip archive":       {seed: txt(""), solution: files{"d/a.xlsx": "PK\x03\x04"}},
		"fits no place":           edit(`"free": [{"kind": "value", "address": "A2", "between": [5, 6]}]`),
		"doing nothing would":     edit(`"free": [{"kind": "at", "address": "A2"}]`),
		`no column or member "z"`: edit(`"free": [{"kind": "order", "address": "2:", "sorted_by": "z"}]`),
		"no colour is named":      edit(`"free": [{"kind": "value", "address": "A2", "colour": "mauve"}]`),
	} {
		_, _, err := s.prove(t)
		require.ErrorContains(t, err, message)
	}
}

func TestAnUnknownEncodingIsComparedByBytesAndSaidSo(t *testing.T) {
	const shiftJIS = "\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd\x90\xa2\x8a\x45\n"
	s := scenario{seed: txt(shiftJIS), solution: txt(shiftJIS + shiftJIS), wrong: map[string]files{"other bytes": {}}}
	s.right = []files{s.solution}
	_, findings, err := s.prove(t)
	require.NoError(t, err)
	require.Len(t, findings.Warnings(), 1)
	require.Contains(t, findings.Warnings()[0], "[compared-by-bytes]")
	run(t, map[string]scenario{"verdicts": s})
}

func TestASeedFromAnotherProgramAsksForAnIdleCase(t *testing.T) {
	savedBy := func(program, value string) files {
		return files{"d/a.ods": testkit.Zip(t, "mimetype", "application/vnd.oasis.opendocument.spreadsheet", "meta.xml", "<generator>"+program+"</generator>",
			"content.xml", "<c><body><spreadsheet><table name='S'><table-row><table-cell><p>"+value+"</p></table-cell></table-row></table></spreadsheet></body></c>")}
	}
	solution := savedBy("LibreOffice/7.4", "b")
	for wanted, s := range map[string]scenario{
		"by ODFPY in the seed and by LibreOffice": {seed: savedBy("ODFPY/1.4", "a"), solution: solution},
		"":  {seed: savedBy("LibreOffice/24.2", "a"), solution: solution},
		" ": {seed: savedBy("ODFPY/1.4", "a"), idle: savedBy("LibreOffice/7.4", "a"), solution: solution},
	} {
		_, findings, err := s.prove(t)
		require.NoError(t, err)
		if strings.TrimSpace(wanted) == "" {
			require.Empty(t, findings.Warnings())
		} else {
			require.Contains(t, strings.Join(findings.Warnings(), ""), wanted)
		}
	}
}
