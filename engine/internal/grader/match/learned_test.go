package match_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestOnlyARepeatFreesAPlace(t *testing.T) {
	run(t, map[string]scenario{
		"idle frees nothing in a document": {
			seed: json(`{"width": 1, "wrap": false}`), idle: json(`{"width": 2, "wrap": false}`), solution: json(`{"width": 3, "wrap": true}`),
			right: []files{json(`{"wrap": true, "width": 3}`)},
			wrong: map[string]files{"/width: expected 3, saw 9": json(`{"width": 9, "wrap": true}`)},
		},
		"the words that differ": {
			seed: txt("log\n"), solution: txt("log\nat 10:02:11 (id 4f) bought milk\n"), repeat: txt("log\nat 10:02:45 (id 9c) bought milk\n"),
			right: []files{txt("log\nat 23:59:00 (id 00) bought milk\n")},
			wrong: map[string]files{
				"bought tea":    txt("log\nat 23:59:00 (id 00) bought tea\n"),
				"saw nothing":   txt("log\n"),
				"at never ever": txt("log\nat never ever (id 00) bought milk\n"),
			},
		},
		"a made-up name": {
			seed: json(`{"a1": {"text": "old"}}`), solution: json(`{"a1": {"text": "old"}, "k7": {"text": "new"}}`), repeat: json(`{"a1": {"text": "old"}, "p2": {"text": "new"}}`),
			right: []files{json(`{"a1": {"text": "old"}, "zz": {"text": "new"}}`)},
			wrong: map[string]files{
				"/k7: expected object":  json(`{"a1": {"text": "old"}, "zz": {"text": "other"}}`),
				"/a1":                   json(`{"zz": {"text": "old"}, "k7": {"text": "new"}}`),
				"/zz: expected nothing": json(`{"a1": {"text": "old"}, "k7": {"text": "new"}, "zz": {"text": "new"}}`),
			},
		},
		"an application's own files": {
			seed:     settings("[a]\nwrap=no\n"),
			solution: files{".config/app/settings": "[a]\nwrap=yes\nsession=1\n", ".config/app/cache": "\x00\x01", ".config/app/x1": "x"},
			repeat:   files{".config/app/settings": "[a]\nwrap=yes\nsession=2\n", ".config/app/cache": "\x00\x02", ".config/app/x2": "x"},
			right:    []files{settings("[a]\nwrap=yes\n")},
			wrong:    map[string]files{"/a/wrap": settings("[a]\nwrap=no\nsession=1\n")},
		},
	})
}

func TestKeysMayBeNumberedOtherwiseIfReferencesFollow(t *testing.T) {
	book := func(entries ...string) files {
		return files{"d/a.xml": `<book><pay key="1" name="Bakery"/>` + strings.Join(entries, "") + `</book>`}
	}
	const grocer3, cafe4, cafe3, grocer4 = `<pay key="3" name="Grocer"/>`, `<pay key="4" name="Cafe"/>`, `<pay key="3" name="Cafe"/>`, `<pay key="4" name="Grocer"/>`
	paid := func(thirty, nine string) string {
		return `<op sum="30" to="` + thirty + `"/><op sum="9" to="` + nine + `"/>`
	}
	database := func(rows string) files {
		return files{"d/a.db": testkit.Database(t, `CREATE TABLE Payee(id INTEGER PRIMARY KEY, name); CREATE TABLE payment(id INTEGER PRIMARY KEY, sum, payee REFERENCES payee);
			CREATE TABLE tag(payment REFERENCES payment(ID), name, PRIMARY KEY (payment, name)); CREATE TABLE visit(payee REFERENCES Payee, day);
			INSERT INTO payee VALUES (1, 'Bakery');`+rows)}
	}
	entered := func(payees, payments, tagged, visits string) files {
		return database("INSERT INTO payee VALUES " + payees + "; INSERT INTO payment VALUES " + payments + "; INSERT INTO tag VALUES (" + tagged + ", 'food'); INSERT INTO visit VALUES " + visits)
	}
	solution := entered("(2, 'Grocer'), (3, 'Cafe')", "(1, 9, 2), (2, 9, 3)", "1", "(2, 'Mon'), (3, 'Tue')")
	renumbered := entered("(2, 'Cafe'), (7, 'Grocer')", "(1, 9, 2), (2, 9, 7)", "2", "(7, 'Mon'), (2, 'Tue')")
	run(t, map[string]scenario{
		"declared": {
			check: `"free": [{"kind": "ids", "address": "/book[1]/pay[*]/@key", "refs": ["/book[1]/op[*]/@to"]}]`,
			seed:  book(), solution: book(grocer3, cafe4, paid("3", "4")),
			right: []files{book(cafe3, grocer4, paid("4", "3")), book(`<pay key="8" name="Grocer"/>`, cafe4, paid("8", "4"))},
			wrong: map[string]files{
				`op[1]/@to: expected "3", saw "4"`: book(cafe3, grocer4, paid("3", "4")),
				`saw "3 (another)"`:                book(`<pay key="8" name="Grocer"/>`, cafe4, paid("3", "4")),
				`pay[2]/@key`:                      book(grocer3, cafe3, paid("3", "3")),
			},
		},
		"SQLite": {
			seed: database(""), solution: solution, right: []files{renumbered},
			wrong: map[string]files{
				"/tag/1,food":        entered("(2, 'Cafe'), (7, 'Grocer')", "(1, 9, 2), (2, 9, 7)", "1", "(7, 'Mon'), (2, 'Tue')"),
				"/visit/":            entered("(2, 'Cafe'), (7, 'Grocer')", "(1, 9, 2), (2, 9, 7)", "2", "(2, 'Mon'), (7, 'Tue')"),
				"/Payee/2 (another)": entered("(2, 'Extra'), (3, 'Cafe'), (4, 'Grocer')", "(1, 9, 4), (2, 9, 3)", "1", "(4, 'Mon'), (3, 'Tue')"),
			},
		},
		"required": {check: `"require": ["ids"]`, seed: database(""), solution: solution, wrong: map[string]files{"/Payee/2/name": renumbered}},
		"a key that somebody chose": {
			seed: database(""), solution: database("INSERT INTO payee VALUES (1042, 'Cafe')"),
			wrong: map[string]files{"/Payee/1042": database("INSERT INTO payee VALUES (2, 'Cafe')")},
		},
	})
	mistyped := scenario{check: `"free": [{"kind": "ids", "address": "/book[1]/pay[*]/@key", "refs": ["/book[1]/op[*]/@payee"]}]`, seed: book(), solution: book(grocer3, paid("3", "3"))}
	_, _, err := mistyped.prove(t)
	require.ErrorContains(t, err, `refs = ["/book[1]/op[*]/@payee"]) fits no place`)
}

func TestWhatRunningAProjectLeavesMayAppear(t *testing.T) {
	with := func(name string) files { return files{"d/a.py": "2", name: "\x00"} }
	run(t, map[string]scenario{"": {
		seed: files{"d/a.py": "1", "d/B.java": "class B {}"}, solution: files{"d/a.py": "2"},
		right: []files{with("d/__pycache__/a.cpython-311.pyc"), with("d/B$1.class"), with("d/a.egg-info/PKG-INFO")},
		wrong: map[string]files{"d/C.class": with("d/C.class"), "d/__pycache__/notes.txt": with("d/__pycache__/notes.txt")},
	}})
}
