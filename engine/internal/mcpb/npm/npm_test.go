package npm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// lookUp is Node's search, written anew so that the test does not share the code's.
func lookUp[T any](tree map[string]T, from, name string) (string, bool) {
	for ; ; from = path.Dir(from) {
		folder := path.Join(from, "node_modules", name)
		if _, found := tree[folder]; found || from == "." {
			return folder, found
		}
	}
}

func TestAMembersPackagesResolveAsInItsLock(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e"}
	integrity := "sha512-" + base64.StdEncoding.EncodeToString(make([]byte, 64))
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Each package's version is its folder in the lock. It depends only on later names, as
		// no layout without links can hold a cycle between clashing versions.
		entries := map[string]map[string]any{"": {}}
		var add func(folder string, first int)
		add = func(folder string, first int) {
			dependencies := map[string]string{}
			entries[folder] = map[string]any{"version": folder, "integrity": integrity, "dependencies": dependencies}
			for i := first; i < len(names); i++ {
				if random.IntN(3) > 0 {
					dependencies[names[i]] = "*"
				}
				if random.IntN(3) == 0 {
					add(folder+"/node_modules/"+names[i], i+1)
				}
			}
		}
		add("packages/m", 0)
		for i, name := range names {
			add("node_modules/"+name, i+1)
		}
		encoded, err := json.Marshal(map[string]any{"lockfileVersion": 3, "packages": entries})
		require.NoError(t, err)
		parsed, err := Parse(encoded, lock.Inputs{})
		require.NoError(t, err)
		set, err := parsed.Select(Options{Workspace: "packages/m", Platforms: lock.All, Settings: &Settings{}})
		require.NoError(t, err, seed)

		origins := map[string]string{".": "packages/m"}
		for _, p := range set.Packages {
			origins[p.Folder] = p.Version
		}
		for _, dest := range slices.Sorted(maps.Keys(origins)) {
			for name := range entries[origins[dest]]["dependencies"].(map[string]string) {
				want, _ := lookUp(entries, origins[dest], name)
				got, _ := lookUp(origins, dest, name)
				require.Equal(t, want, origins[got], fmt.Sprint("seed ", seed, ": ", name, " from ", dest))
			}
		}
	}
}

func TestACredentialIsForItsOwnHostAndPath(t *testing.T) {
	settings := &Settings{values: map[string]string{
		"//r.test/team/:_authToken": "t", "//r.test:8443/:username": "u", "//r.test:8443/:_password": "cA==", "_authToken": "for no host",
	}}
	for address, want := range map[string]string{
		"https://r.test/team/a/-/a.tgz": "Bearer t", "https://r.test:8443/a.tgz": "Basic dTpw",
		"https://r.test/teams/a.tgz": "", "https://r.test/team/../a.tgz": "", "https://cdn.r.test/team/a.tgz": "", "https://r.test.example/team/a.tgz": "",
	} {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, want, settings.authorization(parsed), address)
	}
}
