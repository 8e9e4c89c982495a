package mcpb_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// requireLogin makes the registry refuse a request below one of some paths unless it has that path's header.
func (l *loopback) requireLogin(headers files) {
	l.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		for path, header := range headers {
			if strings.HasPrefix(r.URL.Path, path) && r.Header.Get("Authorization") != header {
				w.WriteHeader(http.StatusUnauthorized)
				return true
			}
		}
		return false
	}))
}

func TestARegistrysTokenServesATarballElsewhereOnItsHost(t *testing.T) {
	t.Parallel()
	folder := publish(t, smallPackages)
	registry, other, dir := serve(t, folder), serve(t, folder), t.TempDir()
	testkit.WriteFiles(t, dir, files{"package.json": `{"dependencies": {"@s/z": "1", "x": "1"}}`, "index.js": "", "manifest.json": nodeManifest("index.js", "")})
	registry.npm(dir, "install", "--package-lock-only")
	testkit.WriteFiles(t, dir, files{
		"package-lock.json": strings.Replace(testkit.ReadFile(t, dir, "package-lock.json"), registry.URL+"/x/", other.URL+"/x/", 1),
		".npmrc":            "@s:registry=" + registry.URL + "/groups/7/\n" + strings.TrimPrefix(registry.URL, "http:") + "/groups/7/:_authToken=t",
	})
	registry.requireLogin(files{"/": "Bearer t"})
	other.requireLogin(files{"/": ""})
	testkit.Run(t, bare(ours(t, "pack", dir, "--from-lock", "--dry-run"), t.TempDir()))
	registry.npm(dir, "ci", "--cache="+t.TempDir(), "--replace-registry-host=never")
}

func TestTheCredentialsOfUvsNamedIndexesAreSent(t *testing.T) {
	t.Parallel()
	registry := serve(t, publishWheels(t, files{"pure-1.0": ""}))
	project := "[project]\nname = 's'\nversion = '1.0.0'\nrequires-python = '>=3.10'\ndependencies = ['pure']\n"
	w := testkit.NewWorkspace(t, files{
		"pyproject.toml": project + "[[tool.uv.index]]\nname = 'the-team.1'\nurl = '" + registry.URL + "/simple'", "server.py": "", "manifest.json": pythonManifest(""),
		"BUILD": loadPackages + `python_packages(name = "wheels", lock = "uv.lock", pyproject = "pyproject.toml", python_version = "3.12")`,
	})
	registry.uv(w.Dir, "lock")
	registry.requireLogin(files{"/": "Basic dTpw"})
	login := []string{"UV_INDEX_THE_TEAM_1_USERNAME=u", "UV_INDEX_THE_TEAM_1_PASSWORD=p"}
	packing := []string{"pack", w.Dir, "--from-lock", "--python-version=3.12", "--dry-run"}
	refused(t, bare(ours(t, packing...), t.TempDir()), "401 Unauthorized")
	testkit.Run(t, bare(ours(t, packing...), t.TempDir(), login...))

	w.Write(files{"pyproject.toml": project})
	refused(t, bare(ours(t, packing...), t.TempDir(), login...), "401 Unauthorized")
	testkit.Run(t, bare(ours(t, packing...), t.TempDir(), append(login, "UV_DEFAULT_INDEX=the-team.1="+registry.URL+"/simple")...))

	w.Write(files{"pyproject.toml": project + "[[tool.uv.index]]\nname = 'the-team.1'\nurl = '" + registry.URL + "/simple'"})
	testkit.Run(t, bare(w.Agentpack("build", "//:wheels"), w.CacheDir, login...))
}

func TestTheCachesUpkeepSeesDownloads(t *testing.T) {
	t.Parallel()
	registry, cache := serve(t, publish(t, smallPackages)), t.TempDir()
	packing := []string{"pack", smallProject(t, registry), "--from-lock", "--dry-run", "--registry", registry.URL}
	partials := func() []string {
		found, err := filepath.Glob(filepath.Join(cache, "downloads", "tmp-*"))
		require.NoError(t, err)
		return found
	}
	upkeep := func(args ...string) map[string]any {
		return decode[map[string]any](t, testkit.Try(t, bare(testkit.Agentpack(t, append([]string{"cache", "--json"}, args...)...), cache)).Stdout)
	}
	killMidway := func() {
		asked := make(chan bool, 100)
		registry.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
			// This is more than the connection holds, so the file has been started by the time that it is sent.
			_, _ = io.WriteString(w, strings.Repeat("x", 32<<20))
			asked <- true
			<-r.Context().Done()
			return true
		}))
		cmd := bare(ours(t, packing...), cache)
		require.NoError(t, cmd.Start())
		<-asked
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		registry.intercept.Store(nil)
		require.NotEmpty(t, partials())
	}
	killMidway()
	upkeep("gc")
	assert.Empty(t, partials())
	killMidway()
	testkit.Run(t, bare(ours(t, packing...), cache))
	assert.Empty(t, partials())

	kept, err := filepath.Glob(filepath.Join(cache, "downloads", "sha512-*"))
	require.NoError(t, err)
	require.Len(t, kept, 2)
	assert.EqualValues(t, 2, upkeep("info")["downloads"])
	assert.EqualValues(t, len(testkit.ReadFile(t, kept[0])+testkit.ReadFile(t, kept[1])), upkeep("info")["bytes"])
	assert.EqualValues(t, 0, upkeep("gc")["removed_files"])
	require.NoError(t, os.WriteFile(kept[0], []byte("damaged"), 0o600))
	assert.Len(t, upkeep("verify")["damaged"], 1)
	assert.EqualValues(t, 1, upkeep("gc", "--max-size=0")["removed_files"])
	assert.NoFileExists(t, kept[1])
}
