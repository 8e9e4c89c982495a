package download

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func client(t *testing.T, settings Settings, access Access) *Client {
	c := NewClient(WithSettings(context.Background(), settings), access)
	c.pause = 0
	t.Cleanup(c.Close)
	return c
}

func file(t *testing.T, content string, addresses ...string) File {
	digest, err := DigestOf("sha256", tree.Text(content))
	require.NoError(t, err)
	return File{Name: "f", Digest: digest, Addresses: addresses}
}

func TestAFailureThatMayPassIsRetried(t *testing.T) {
	var requests atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch count := requests.Add(1); {
		case r.URL.Path == "/gone":
			http.NotFound(w, r)
		case r.URL.Path == "/down", count == 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case count == 3:
			w.Header().Set("Content-Length", "7")
			_, _ = io.WriteString(w, "con")
		default:
			_, _ = io.WriteString(w, "content")
		}
	})
	c := client(t, Settings{CacheDir: t.TempDir()}, Access{})
	paths, err := c.Fetch(t.Context(), []File{file(t, "content", address+"/gone", address+"/f")})
	require.NoError(t, err)
	assert.Equal(t, "content", testkit.ReadFile(t, paths[0]))
	assert.EqualValues(t, 4, requests.Load())

	_, err = c.Fetch(t.Context(), []File{file(t, "other", strings.Replace(address, "//", "//secret:secret@", 1)+"/down?key=secret")})
	assert.EqualError(t, err, "cannot download f: "+address+"/down: the server answered 503 Service Unavailable (tried 4 times)")
}

func TestACredentialDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	var seen sync.Map
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen.Store("storage", r.Header.Get("Authorization")+r.Referer())
		_, _ = io.WriteString(w, "content")
	})
	registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.URL.Path, r.Header.Get("Authorization"))
		http.Redirect(w, r, map[string]string{"/first": "/second", "/second": storage}[r.URL.Path], http.StatusFound)
	})
	access := Access{Authorization: func(address *url.URL) string { return map[string]string{registry: "Bearer t"}["http://"+address.Host] }}
	_, err := client(t, Settings{}, access).Fetch(t.Context(), []File{file(t, "content", registry+"/first")})
	require.NoError(t, err)
	for place, want := range map[string]string{"/first": "Bearer t", "/second": "Bearer t", "storage": ""} {
		got, _ := seen.Load(place)
		assert.Equal(t, want, got, place)
	}
}

func TestDownloadsRunSideBySideAndNeedNoWritableCache(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(Connections)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, r.URL.Path)
	})
	var wanted []File
	for i := range Connections {
		wanted = append(wanted, file(t, fmt.Sprint("/", i), fmt.Sprint(address, "/", i)))
	}
	var progress []string
	c := client(t, Settings{CacheDir: filepath.Join(os.DevNull, "cache"), Progress: func(line string) { progress = append(progress, line) }}, Access{})
	paths, err := c.Fetch(t.Context(), wanted)
	require.NoError(t, err)
	assert.Equal(t, "/3", testkit.ReadFile(t, paths[3]))
	assert.Equal(t, "downloaded 12 of 12", progress[len(progress)-1])
	c.Close()
	assert.NoFileExists(t, paths[3])
}
