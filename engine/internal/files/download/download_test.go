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
	"time"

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
	c.after = func(time.Duration) <-chan time.Time { return time.After(0) }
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
	assert.EqualError(t, err, "cannot download f: "+address+"/down: the server answered 503 Service Unavailable (tried 6 times)")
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

func TestRetriesOutlastAnOutageAndWaitAsLongAsTheServerAsks(t *testing.T) {
	const serversClock = "Mon, 02 Jan 2006 15:00:00 GMT"
	for retryAfter, want := range map[string]string{
		"":                              "[1s 2s 4s 8s 16s]",
		"10":                            "[10s 10s 10s 10s 16s]",
		"Mon, 02 Jan 2006 15:01:30 GMT": "[1m30s 1m30s 1m30s 1m30s 1m30s]",
		"Mon, 02 Jan 2006 16:00:00 GMT": "[]",
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", serversClock)
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		var waits []time.Duration
		c := client(t, Settings{}, Access{})
		c.after = func(wait time.Duration) <-chan time.Time {
			waits = append(waits, wait)
			return time.After(0)
		}
		_, err := c.Fetch(t.Context(), []File{file(t, "content", address)})
		assert.Equal(t, want, fmt.Sprint(waits))
		if waits == nil {
			assert.ErrorContains(t, err, "asks for a wait of 1h0m0s")
		}
	}
}

func TestAStalledServerIsReportedAndLeft(t *testing.T) {
	var requests atomic.Int64
	silent := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/midway" {
			_, _ = io.WriteString(w, "con")
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	for _, path := range []string{"/at-once", "/midway"} {
		var progress []string
		c := client(t, Settings{Progress: func(line string) { progress = append(progress, line) }}, Access{})
		c.stallLimits = []time.Duration{20 * time.Millisecond, 40 * time.Millisecond}
		_, err := c.Fetch(t.Context(), []File{file(t, "content", silent+path)})
		assert.ErrorContains(t, err, "the server sent nothing for 40ms (tried 2 times)")
		assert.Contains(t, strings.Join(progress, "\n"), "the server sent nothing for 20ms; trying again in 1s")

		before := requests.Load()
		c.stallLimits = stallLimits
		_, err = c.Fetch(t.Context(), []File{file(t, "content", silent+"/next", serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "content") }))})
		require.NoError(t, err)
		assert.Equal(t, before, requests.Load())
	}
}

func TestASignInPageIsNotTakenForAChangedFile(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/private" {
			http.Redirect(w, r, "/html", http.StatusFound)
		}
		_, _ = io.WriteString(w, map[string]string{"/html": "\n<!DOCTYPE html><form>", "/json": `{"error": "sign in"}`, "/changed": "\x1f\x8b", "/f": "content"}[r.URL.Path])
	})
	for path, want := range map[string]string{"/private": "signing in", "/json": "signing in", "/changed": "has the digest"} {
		_, err := client(t, Settings{}, Access{}).Fetch(t.Context(), []File{file(t, "content", address+path)})
		assert.ErrorContains(t, err, want)
	}
	_, err := client(t, Settings{}, Access{}).Fetch(t.Context(), []File{file(t, "content", address+"/private", address+"/f")})
	assert.NoError(t, err)
}

func TestUpkeepSparesWhatARunningBuildUses(t *testing.T) {
	address, cache := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }), t.TempDir()
	fetch := func(name string) (*Client, string) {
		c := client(t, Settings{CacheDir: cache}, Access{})
		paths, err := c.Fetch(t.Context(), []File{file(t, name, address+name)})
		require.NoError(t, err)
		return c, paths[0]
	}
	paths := map[string]string{}
	for _, name := range []string{"/used", "/idle"} {
		c, path := fetch(name)
		c.Close()
		paths[name] = path
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-48*time.Hour)))
	}
	running, _ := fetch("/used")
	_, removed, err := Cache(cache).Collect(0, 0)
	require.NoError(t, err)
	assert.Equal(t, Amount{Files: 1, Bytes: 5}, removed)
	assert.FileExists(t, paths["/used"])
	running.Close()
	_, _, err = Cache(cache).Collect(0, time.Hour)
	require.NoError(t, err)
	assert.NoFileExists(t, paths["/used"])
}

func TestTheScratchFolderOfAKilledClientIsRemoved(t *testing.T) {
	address, scratch := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "content") }), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	fetch := func() (*Client, string) {
		c := client(t, Settings{}, Access{})
		paths, err := c.Fetch(t.Context(), []File{file(t, "content", address)})
		require.NoError(t, err)
		require.NoError(t, os.Chtimes(filepath.Join(c.scratch, inUseName), time.Time{}, time.Now().Add(-time.Hour)))
		return c, paths[0]
	}
	_, running := fetch()
	killed, left := fetch()
	require.NoError(t, killed.locks[0].Close())
	fetch()
	assert.FileExists(t, running)
	assert.NoFileExists(t, left)
}
