package dconf

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var accepted = []string{
	"true", "false", "0", "-2147483648", "+5", "0x1F", "017", "byte 255", "int16 -32768", "uint16 65535", "uint32 4294967295",
	"int64 -9223372036854775808", "uint64 18446744073709551615", "handle 3", "@u 1", " 1 ",
	"1.0", "0.1", "-0.0", ".5", "1e16", "1e17", "1e-5", "1e300", "double 3", "inf", "-inf", "nan",
	`''`, `"it's"`, `'say "hi"'`, `'both \' and "'`, `'\\ \a\b\f\n\r\t\v \q'`, `'é 😀 \u00a0 \u00ad \u200b \u2028 \u0378 \ue000 \U000e0001 \u007f \u0001'`,
	`'$(x) """ # ; = [a]'`, "objectpath '/a/b_1'", "objectpath '/'", "signature 'a{sv}i'", "signature ''",
	`b''`, `b'bytes'`, `b"it's \"\007\n\377"`, "[byte 1, 0, 2, 0]", "@ay []",
	"[1, 2]", "[1, 2.5]", "[1, uint32 2]", "['/a', objectpath '/b']", "@as []", "[[], ['a']]", "[[1], []]", "[(1, 'a'), (2, 'bc')]", "[<1>, <'a'>]",
	"()", "(1,)", "[(), ()]", "(byte 1, int64 2, 'a', int16 3, [true], 'z')", "(('a', 'b'), (byte 1, 2.0))", "[(int64 1, byte 2), (3, 4)]",
	"@a{sv} {}", "{'a': <1>, 'b': <@as []>}", "{1: 'a', 2: 'b'}", "{'a': uint32 1, 'b': 2}", "{byte 1, 'a'}", "{1: 2, 3: uint32 4}", "[{1, 2}]", "{'a': {'b': [1]}}",
	"<<true>>", "just 1", "@mi nothing", "@ms 'a'", "@ms ''", "@mmi just nothing", "@mmmi just just nothing", "[1, nothing]", "[nothing, just 'a']", "just ()", "@mas []", "just b'a'",
	"['" + strings.Repeat("a", 300) + "', 'b']", "('" + strings.Repeat("a", 70000) + "', ['b'], 1)",
}

var refused = []string{
	"", "word", "True", "'open", `'\u12'`, `'\u0000'`, "1 2", "1,", "2147483648", "byte 256", "uint32 -1", "int32 1.5", "08", "0b1", "1_0", "1e", "1e999", "1E5",
	"[]", "{}", "nothing", "<[]>", "[1,]", "[1, 'a']", "[[1], 2]", "(1)", "(1, 2,)", "[(1,), (1, 2)]", "{[1]: 2}", "{1: 2, 'a': 3}", "{1: 2, 3: 1.5}", "{1, 2, 3}",
	"@s 1", "@a []", "@a* []", "@as[]", "@(ii) (1,)", "boolean 1", "objectpath 'a'", "objectpath '/a/'", "signature 'z'", "<1", "[uint32 1, int32 2]", "%s", "{1: 2, 3: uint32 4294967295}",
	strings.Repeat("[", 200) + "1" + strings.Repeat("]", 200),
}

// compile returns the path of the database, or "" when dconf refuses the key file.
func compile(t testing.TB, keyFile string) string {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"keys/a": keyFile})
	database := filepath.Join(dir, "db")
	if testkit.Try(t, exec.Command(testkit.Program(t, "dconf"), "compile", database, filepath.Join(dir, "keys"))).Status != 0 {
		return ""
	}
	return database
}

func dump(t *testing.T, database string) map[string]map[string]string {
	require.NoError(t, os.WriteFile(database+".profile", []byte("file-db:"+database+"\n"), 0o600))
	cmd := exec.Command(testkit.Program(t, "dconf"), "dump", "/")
	cmd.Env = append(os.Environ(), "DCONF_PROFILE="+database+".profile", "LC_ALL=C.UTF-8")
	groups, group := map[string]map[string]string{}, ""
	for line := range strings.SplitSeq(testkit.Run(t, cmd).Stdout, "\n") {
		if strings.HasPrefix(line, "[") {
			group = strings.Trim(line, "[]")
			groups[group] = map[string]string{}
		} else if key, value, ok := strings.Cut(line, "="); ok {
			groups[group][key] = value
		}
	}
	return groups
}

func keyFileOf(values []string) string {
	var out strings.Builder
	for i, value := range values {
		fmt.Fprintf(&out, "[%s]\nkey %d=%s\n", []string{"/", "org/app", "org/app/é:1 x=y"}[i%3], i, value)
	}
	return out.String()
}

// requireSameAsDconf also shows that all which is read can be written again.
func requireSameAsDconf(t *testing.T, values []string) {
	database := compile(t, keyFileOf(values))
	if database == "" {
		for _, value := range values {
			require.NotEmpty(t, compile(t, "[a]\nb="+value), "dconf refuses %s", value)
		}
	}
	read, err := Keys([]byte(testkit.ReadFile(t, database)))
	require.NoError(t, err)
	groups := map[string]map[string]string{}
	for key, value := range read {
		group, name := Split(key)
		if groups[group] == nil {
			groups[group] = map[string]string{}
		}
		groups[group][name] = value
	}
	count := 0
	for group, keys := range dump(t, database) {
		for key, value := range keys {
			count++
			assert.Equal(t, value, groups[group][key])
			assert.NoError(t, CheckValue(value))
			assert.NoError(t, CheckKey("/"+strings.TrimPrefix(group+"/"+key, "//")))
			delete(groups[group], key)
		}
		assert.Empty(t, groups[group])
	}
	assert.Equal(t, len(values), count)
}

func TestEveryTypeReadsAsDconfDumpsIt(t *testing.T) {
	for _, value := range accepted {
		assert.NoError(t, CheckValue(value))
	}
	requireSameAsDconf(t, accepted)
}

func TestRefusesWhatDconfCompileRefuses(t *testing.T) {
	for _, value := range refused {
		assert.Error(t, CheckValue(value), value)
		assert.Empty(t, compile(t, "[a]\nb="+value), "dconf takes %s", value)
	}
	assert.ErrorContains(t, CheckValue("Monospace 12"), "a string needs quotes")
	assert.ErrorContains(t, CheckValue("'a'\n[b]\nc=1"), "one line")
	for _, key := range []string{"", "/", "a/b", "/a/", "/a//b", "/a]/b", "/a/b[de]", "/a/b=c", "/a/#b", "/a/b ", "/a\n/b"} {
		assert.Error(t, CheckKey(key), key)
	}
}

// Whatever splice of the examples passes the check must compile.
func TestSplicedValuesThatPassCompile(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("AGENTPACK_TEST_SEED"), 10, 64)
	random := rand.New(rand.NewPCG(seed, 1))
	short := append(accepted[:len(accepted)-2:len(accepted)-2], refused[:len(refused)-1]...)
	shapes := []string{"[%s, %s]", "(%s, %s)", "{%s: %s}", "{'a': %s, 'b': %s}", "[just %s, %s]", "@av [<%s>, %s]", "@ad [%s, %s]", "@amu [%s, %s]", "%s%s"}
	var passed []string
	for len(passed) < 1500 {
		value := fmt.Sprintf(shapes[random.IntN(len(shapes))], short[random.IntN(len(short))], short[random.IntN(len(short))])
		if cut := random.IntN(3*len(value) + 1); cut < len(value) {
			value = value[:cut] + value[cut+1:]
		}
		if CheckValue(value) == nil {
			passed = append(passed, value)
		}
	}
	requireSameAsDconf(t, passed)
}

func TestCutDatabasesAreNeverMisread(t *testing.T) {
	database := []byte(testkit.ReadFile(t, compile(t, "[a]\nb=['c']")))
	for size := range len(database) {
		// Only the listings of folders come after the last value.
		if keys, err := Keys(database[:size]); err == nil {
			assert.Equal(t, map[string]string{"/a/b": "['c']"}, keys, size)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add([]byte(testkit.ReadFile(f, compile(f, keyFileOf(accepted[:len(accepted)-1])))))
	f.Add([]byte(testkit.ReadFile(f, compile(f, "[a]\nb={'c': <(1, [just 'd'])>}"))))
	f.Fuzz(func(t *testing.T, database []byte) {
		keys, _ := Keys(database)
		for _, value := range keys {
			require.NotContains(t, value, "\n")
		}
	})
}

func FuzzCheckValue(f *testing.F) {
	for _, value := range append(refused, accepted[:len(accepted)-1]...) {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if CheckValue(value) == nil && len(value) < maxDepth/2 {
			require.NoError(t, CheckValue("<"+value+">"))
		}
	})
}
