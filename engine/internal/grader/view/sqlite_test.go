package view

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestSQLiteTablesAndCells(t *testing.T) {
	t.Parallel()
	entries, _ := agree(t, map[string]string{
		"a ?#%.db": testkit.Database(t, `
			CREATE TABLE cells(v);
			INSERT INTO cells VALUES (NULL), (1.5), (9007199254740991), (-9007199254740992), (9e999), (-9e999), (-0.0),
				(''), ('a' || char(0) || 'b'), (CAST(x'61f09f80ff' AS TEXT)), (char(65533)), (x''), (x'00ff');
			CREATE TABLE "it's ""odd"""(at DATETIME, id INTEGER PRIMARY KEY AUTOINCREMENT, real REAL,
				kept AS (id + 1) STORED, computed AS (zeroblob(1000)));
			INSERT INTO "it's ""odd""" VALUES ('2024-01-02 03:04:05', 7, 2);
			CREATE TABLE clustered(a, b, c, PRIMARY KEY(b, a)) WITHOUT ROWID; CREATE INDEX by_c ON clustered(c);
			INSERT INTO clustered VALUES (1, 2, 1), (2, 1, 2);
			CREATE TABLE keyed(a TEXT PRIMARY KEY); INSERT INTO keyed VALUES ('z'), ('a');
			CREATE VIEW v AS SELECT 1; CREATE VIRTUAL TABLE search USING fts4(a); CREATE TABLE search_log(a); ANALYZE;`),
		"utf16.db":     testkit.Database(t, "PRAGMA encoding = 'UTF-16be'; CREATE TABLE é AS SELECT '😀' AS ü;"),
		"closed.db":    testkit.Database(t, "CREATE TABLE t AS SELECT 1; COMMIT; PRAGMA journal_mode = WAL; BEGIN;"),
		"table.db":     testkit.Database(t, "CREATE TABLE \"caf\xe9\"(a);"),
		"column.db":    testkit.Database(t, "CREATE TABLE t(\"caf\xe9\");"),
		"collation.db": strings.Replace(testkit.Database(t, "CREATE TABLE t(a COLLATE NOCASE); INSERT INTO t VALUES (1);"), "NOCASE", "MYCASE", 1),
		"torn.db":      testkit.Database(t, "CREATE TABLE a(x); CREATE TABLE b(x);")[:8192] + strings.Repeat("\xff", 4096),
	})
	assert.JSONEq(t, `{"tables_truncated":false,"tables":{
		"cells":{"columns":["v"],"primary_key":[],"truncated":false,"rows":[[null],[1.5],[9007199254740991],[{"integer":"-9007199254740992"}],
			["Infinity"],["-Infinity"],["-0"],[""],["a\u0000b"],[{"text":"a\ufffd\ufffd","bytes_hex":"61f09f80ff"}],
			[{"text":"\ufffd","bytes_hex":"efbfbd"}],[{"blob_hex":""}],[{"blob_hex":"00ff"}]]},
		"it's \"odd\"":{"columns":["at","id","real","kept"],"primary_key":["id"],"truncated":false,"rows":[["2024-01-02 03:04:05",7,2,8]]},
		"clustered":{"columns":["a","b","c"],"primary_key":["b","a"],"truncated":false,"rows":[[2,1,2],[1,2,1]]},
		"keyed":{"columns":["a"],"primary_key":["a"],"truncated":false,"rows":[["z"],["a"]]},
		"search_log":{"columns":["a"],"primary_key":[],"truncated":false,"rows":[]}}}`, asJSON(entries["a ?#%.db"].View))
	assert.Equal(t, "😀", at(entries["utf16.db"].View, "tables", "é", "rows", 0, 0))
	assert.Equal(t, 1.0, at(entries["closed.db"].View, "tables", "t", "rows", 0, 0))
	assert.Equal(t, 1.0, at(entries["collation.db"].View, "tables", "t", "rows", 0, 0))
	assert.Contains(t, entries["table.db"].Error, "not UTF-8")
	assert.Contains(t, entries["column.db"].Error, "not UTF-8")
	assert.Equal(t, []any{}, at(entries["torn.db"].View, "tables", "a", "rows"))
	assert.Equal(t, "the table cannot be read", at(entries["torn.db"].View, "tables", "b", "error"))
}

func TestDatabasesThatAreInUse(t *testing.T) {
	t.Parallel()
	const committed = "CREATE TABLE t AS SELECT 'committed';"
	const spilled = "PRAGMA cache_size = 1; BEGIN; INSERT INTO t SELECT zeroblob(4000) FROM generate_series(1, 100);"
	home := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(home, "live"), 0o755))
	for name, statements := range map[string]string{
		"wal":       "PRAGMA journal_mode = WAL;" + committed + spilled,
		"reserved":  committed + "BEGIN; INSERT INTO t VALUES (1);",
		"persist":   "PRAGMA journal_mode = PERSIST;" + committed,
		"writing":   committed + spilled,
		"exclusive": "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;" + committed,
	} {
		holdDatabase(t, filepath.Join(home, "live", name), statements)
	}
	live := inPython(t, home, "live").State
	for _, name := range []string{"writing", "exclusive"} {
		assert.Equal(t, "the database is locked by a writer", live["live/"+name]["error"], name)
	}

	// A copy is what a recording holds, or what a crash leaves.
	plan, err := tree.ReadFolder(filepath.Join(home, "live"))
	require.NoError(t, err)
	copies := map[string]string{}
	for _, name := range plan.Paths() {
		copies[name] = testkit.ReadFile(t, home, "live", name)
	}
	copies["no-shm"], copies["no-shm-wal"], copies["no-wal"] = copies["wal"], copies["wal-wal"], copies["wal"]
	entries, _ := agree(t, copies)
	for _, name := range []string{"wal", "reserved", "persist"} {
		assert.Equal(t, entries[name].Record(), live["live/"+name], name)
	}
	for _, name := range []string{"wal", "reserved", "persist", "exclusive", "no-shm"} {
		assert.Equal(t, []any{[]any{"committed"}}, at(entries[name].View, "tables", "t", "rows"), name)
	}
	assert.Empty(t, at(entries["no-wal"].View, "tables"))
	assert.Contains(t, entries["writing"].Error, "hot journal")
}

func TestStateHoldsOnlyRegularFilesOfOwnedPaths(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testkit.WriteFiles(t, home, map[string]string{"docs/a": "", "docs/deep/b": "", ".rc": "", "docs2/c": ""})
	for link, target := range map[string]string{"docs/file": "a", "docs/folder": "../docs2", "docs/dangling": "none", "linked": "docs2"} {
		require.NoError(t, os.Symlink(target, filepath.Join(home, link)))
	}
	var names []string
	for name := range inPython(t, home, "docs", ".rc", "missing", "linked").State {
		names = append(names, name)
	}
	assert.ElementsMatch(t, []string{"docs/a", "docs/deep/b", ".rc"}, names)
}
