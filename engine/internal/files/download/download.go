// Package download gets files that a digest pins. It is the only code of a build
// that uses the network.
//
// A Client looks for each File among the files that it was given, then in the
// cache, and then at the file's addresses. Whatever it returns has just been
// hashed, and nothing enters the cache before that. No message holds a credential.
package download

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

const (
	// Connections is how many requests run at once.
	Connections = 12
	// maxFileSize is above the largest wheel that indexes accept.
	maxFileSize = 4 << 30
)

// Settings is what the command line says about downloading. It shapes no result.
type Settings struct {
	CacheDir string // If CacheDir is empty or cannot be written, downloads are not kept.
	Offline  bool
	Progress func(line string) // Progress may be nil.
}

type settingsKey struct{}

// WithSettings hands the settings to every Client that works under the context.
func WithSettings(ctx context.Context, settings Settings) context.Context {
	return context.WithValue(ctx, settingsKey{}, settings)
}

// File is something to get.
type File struct {
	Name      string // For messages.
	Digest    Digest
	Addresses []string // The addresses are tried in turn.
	// Locate, which may be nil, gives addresses to try before those. It is called
	// only for a file that has to be downloaded.
	Locate func() ([]string, error)
	Advice string // What to do if there is no address.
}

// Client gets files. Its methods may be called from several goroutines.
type Client struct {
	// Given is files on disk that may stand for downloads.
	Given []string

	settings        Settings
	access          Access
	http            func() (*http.Client, error)
	folder          func() (string, error)
	isCacheWritable func() bool
	scratch         string
	locks           []*flock.Flock

	// Tests shorten the waits through these two.
	after        func(time.Duration) <-chan time.Time
	stallLimits  []time.Duration
	stalledHosts sync.Map

	received   atomic.Uint64
	reporting  sync.Mutex
	lastReport string
}

// NewClient makes a client, which must be closed once its files have been used.
func NewClient(ctx context.Context, access Access) *Client {
	c := &Client{access: access, after: time.After, stallLimits: stallLimits}
	c.settings, _ = ctx.Value(settingsKey{}).(Settings)
	c.http, c.folder = sync.OnceValues(access.client), sync.OnceValues(c.writableFolder)
	c.isCacheWritable = sync.OnceValue(c.enterCache)
	return c
}

// IsOffline reports whether the user has forbidden the network.
func (c *Client) IsOffline() bool { return c.settings.Offline }

func (c *Client) cached(name string) string {
	if c.settings.CacheDir == "" {
		return ""
	}
	return filepath.Join(c.settings.CacheDir, name)
}

// markUsed tells the cache's upkeep which files to keep longest.
func markUsed(path string) {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // A cache that cannot be written is not trimmed either.
}

// Fetch returns the path on disk of each file.
func (c *Client) Fetch(ctx context.Context, files []File) ([]string, error) {
	given, err := c.hashGiven(files)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	// From here on, the cache's upkeep spares what is found in it.
	c.isCacheWritable()
	parallel.Each(len(files), runtime.GOMAXPROCS(0), func(i int) {
		digest := files[i].Digest
		if paths[i] = given[digest]; paths[i] == "" && digest.matchesFile(c.cached(digest.String())) {
			paths[i] = c.cached(digest.String())
			markUsed(paths[i])
		}
	})
	var missing []int
	var names []string
	for i, path := range paths {
		if path == "" {
			missing, names = append(missing, i), append(names, files[i].Name)
		}
	}
	if len(missing) > 0 && c.settings.Offline {
		return nil, fmt.Errorf("--offline forbids downloading %s, of which neither the cache nor the archives hold a copy with the pinned digest; "+
			"build once with the network, or add the files to the archives", text.List(names))
	}
	if len(missing) == 0 {
		return paths, nil
	}
	var done atomic.Int64
	defer c.watchProgress(len(missing), done.Load)()
	return paths, parallel.Try(len(missing), Connections, func(n int) (err error) {
		if paths[missing[n]], err = c.download(ctx, files[missing[n]]); err == nil {
			done.Add(1)
		}
		return err
	})
}

func (c *Client) hashGiven(files []File) (map[Digest]string, error) {
	kinds := map[string]Digest{}
	for _, file := range files {
		kinds[file.Digest.algorithm] = file.Digest
	}
	given := map[Digest]string{}
	for _, kind := range kinds {
		digests := make([]Digest, len(c.Given))
		err := parallel.Try(len(c.Given), runtime.GOMAXPROCS(0), func(i int) (err error) {
			digests[i], err = kind.likeOf(c.Given[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		for i, digest := range digests {
			given[digest] = c.Given[i]
		}
	}
	return given, nil
}

func (c *Client) download(ctx context.Context, file File) (string, error) {
	var notLocated error
	if file.Locate != nil {
		var located []string
		located, notLocated = file.Locate()
		file.Addresses = slices.Compact(append(located, file.Addresses...))
	}
	if len(file.Addresses) == 0 && notLocated == nil {
		return "", fmt.Errorf("%s has no address, and no archive has its digest; %s", file.Name, file.Advice)
	} else if len(file.Addresses) == 0 {
		return "", fmt.Errorf("cannot download %s: %w", file.Name, notLocated)
	}
	folder, err := c.folder()
	if err != nil {
		return "", err
	}
	staged, dest := filepath.Join(folder, partialPrefix+rand.Text()), filepath.Join(folder, file.Digest.String())
	defer os.Remove(staged)
	err = c.get(ctx, file.Addresses, "", func(address string, response *http.Response) error {
		if err := save(response.Body, staged); err != nil {
			return err
		}
		found, err := file.Digest.likeOf(staged)
		if err != nil || found == file.Digest {
			return err
		} else if isMessage(staged) {
			return final{fmt.Errorf("%s answered with a page, such as one for signing in, and not with the file; %s", response.Request.URL.Host, checkCredentials)}
		}
		return fatal{fmt.Errorf("%s from %s has the digest %s, but is pinned to %s. It was neither used nor kept; "+
			"find out who changed it before you update the lock or the sha256", file.Name, Shown(address), found, file.Digest)}
	})
	switch _, isFatal := errors.AsType[fatal](err); {
	case err == nil:
		return dest, os.Rename(staged, dest)
	case isFatal || ctx.Err() != nil:
		return "", err
	}
	return "", fmt.Errorf("cannot download %s: %w", file.Name, errors.Join(notLocated, err))
}

// messageStart is that of HTML, XML or a JSON object. Servers label tarballs wrongly too, so the content decides.
var messageStart = regexp.MustCompile(`^\x{feff}?\s*(<[!?a-zA-Z]|\{\s*")`)

// isMessage reports whether a server has sent words in place of an archive.
func isMessage(path string) bool {
	head, _ := unpack.Head(tree.File(path), 512) // What cannot be read is no message.
	return messageStart.Match(head)
}

func save(body io.Reader, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return final{err}
	}
	size, err := io.Copy(file, io.LimitReader(body, maxFileSize+1))
	if size > maxFileSize {
		err = final{errors.New("it is over the limit of 4 GiB")}
	}
	return errors.Join(err, file.Close())
}

// Page reads a document that no digest pins, such as an index's list of files. It
// also returns the address that it came from in the end.
func (c *Client) Page(ctx context.Context, address, accept string) (content []byte, from string, err error) {
	const maxPageSize = 256 << 20
	if c.settings.Offline {
		return nil, "", fmt.Errorf("--offline forbids asking %s; build once with the network, or add the files to the archives", Shown(address))
	}
	err = c.get(ctx, []string{address}, accept, func(_ string, response *http.Response) (err error) {
		from = response.Request.URL.String()
		content, err = io.ReadAll(io.LimitReader(response.Body, maxPageSize))
		return err
	})
	return content, from, err
}

// Note returns what PutNote kept under a key, or nil.
func (c *Client) Note(key string) []byte {
	content, _ := os.ReadFile(c.cached(noteName(key)))
	markUsed(c.cached(noteName(key)))
	return content
}

// PutNote keeps something that was learnt from a Page, so that the next build need not ask.
func (c *Client) PutNote(ctx context.Context, key string, content []byte) {
	if folder, err := c.folder(); err == nil {
		// Without the note, a later build only has to ask again.
		_, _ = disk.Publish(ctx, tree.Artifact{File: tree.Bytes(content)}, filepath.Join(folder, noteName(key)), disk.Options{Replace: true})
	}
}

func noteName(key string) string { return "note-" + tree.SumOf([]byte(key)).Hex() }
