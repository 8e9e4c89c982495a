package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// Index finds wheels in the user's package indexes (PEP 503 and 691), by digest.
type Index struct {
	Client *download.Client

	chosen, fromLock string
	extra            []string
	ofPackage        map[string]string // The index that a lock gives for one package.
	logins           []*url.URL        // The indexes whose credentials are in variables.
}

// NewIndex takes the registry, which may be empty, or else pip's and uv's variables.
// The caller sets Client.
func NewIndex(registry string, files lock.Files) *Index {
	x := &Index{
		chosen:    cmp.Or(registry, cutIndexName(os.Getenv("UV_DEFAULT_INDEX")).URL, os.Getenv("UV_INDEX_URL"), os.Getenv("PIP_INDEX_URL")),
		extra:     strings.Fields(os.Getenv("UV_EXTRA_INDEX_URL") + " " + os.Getenv("PIP_EXTRA_INDEX_URL")),
		ofPackage: map[string]string{},
	}
	for written := range strings.FieldsSeq(os.Getenv("UV_INDEX")) {
		x.extra = append(x.extra, cutIndexName(written).URL)
	}
	for _, index := range uvIndexes(files) {
		x.addLogin("UV_INDEX", index)
	}
	return x
}

func (x *Index) addresses() []string {
	return slices.DeleteFunc(append([]string{x.chosen, x.fromLock}, x.extra...), func(address string) bool { return address == "" })
}

var indexInHelp = regexp.MustCompile(`--index-url[^(]*\(default:? (https?://[^\s)]+)`)

// pipsIndex is the one that pip would use, which only its help says.
var pipsIndex = sync.OnceValue(func() string {
	for _, interpreter := range []string{"python3", "python"} {
		if match := indexInHelp.FindStringSubmatch(lock.AskInstaller(interpreter, "-I", "-m", "pip", "download", "--help")); match != nil {
			return match[1]
		}
	}
	return ""
})

// addressesFor adds pip's index for a package that has no address and no main index.
func (x *Index) addressesFor(name string, hasAddress bool) []string {
	addresses := x.addresses()
	if own := x.ofPackage[name]; own != "" {
		return text.Unique(append(addresses, own))
	} else if !hasAddress && x.chosen+x.fromLock == "" && pipsIndex() != "" {
		return append(addresses, pipsIndex())
	}
	return addresses
}

// Locate asks the indexes for the address of a package's file, so that
// a mirror serves a lock whose own addresses are out of reach.
func (x *Index) Locate(ctx context.Context, p lock.Package) ([]string, error) {
	wheels, err := x.list(ctx, x.addressesFor(p.Name, p.File.Addresses != nil || p.Path != ""), p.Name, []download.Digest{p.File.Digest})
	var addresses []string
	for _, w := range wheels {
		addresses = append(addresses, w.address)
	}
	return addresses, err
}

// findWheels learns which wheels a requirement's hashes stand for: from the archives
// if they have any, else from an earlier answer of an index, else from the indexes.
func (x *Index) findWheels(ctx context.Context, r requirement, options *Options) error {
	isNeeded := slices.ContainsFunc(options.Platforms, func(platform lock.Platform) bool {
		holds, _ := newEnvironment(options.Python, platform).holds(r.marker) // A bad marker is reported with the choice of packages.
		return holds
	})
	if r.digests == nil || !isNeeded {
		return nil
	}
	for _, file := range x.Client.Given {
		name := filepath.Base(file)
		if prefix, _, _ := strings.Cut(name, "-"); NormalName(prefix) != r.name || !strings.HasSuffix(name, ".whl") {
			continue
		}
		if digest, err := download.DigestOf(r.digests[0].Algorithm(), tree.File(file)); err != nil {
			return err
		} else if slices.Contains(r.digests, digest) {
			r.wheels = append(r.wheels, wheel{name: name, digest: digest})
		}
	}
	if r.wheels != nil {
		return nil
	}
	key, names := fmt.Sprint("wheels of ", r.name, r.digests), map[string]string{}
	_ = json.Unmarshal(x.Client.Note(key), &names) // With no note, no name is known.
	for _, digest := range r.digests {
		if name := names[digest.String()]; name != "" {
			r.wheels = append(r.wheels, wheel{name: name, digest: digest})
		}
	}
	// An index that lacked a file when the note was made may have it now.
	if len(r.wheels) == len(r.digests) || r.wheels != nil && x.Client.IsOffline() {
		return nil
	}
	indexes := x.addressesFor(r.name, false)
	if len(indexes) == 0 {
		return fmt.Errorf("a requirements file names no files, no archive has a hash of %s, and no index is set; "+
			"set the registry or PIP_INDEX_URL to the index's /simple address (under Bazel, variables need --action_env)", r.distribution)
	}
	var err error
	if r.wheels, err = x.list(ctx, indexes, r.name, r.digests); r.wheels == nil {
		return cmp.Or(err, fmt.Errorf("no index has a file with one of the hashes of %s; check the index, or compile the requirements again", r.distribution))
	}
	for _, w := range r.wheels {
		names[w.digest.String()] = w.name
	}
	note, _ := json.Marshal(names) // Strings always encode.
	x.Client.PutNote(ctx, key, note)
	return nil
}

// list returns the files of a package that have one of the digests, and the failures of any index.
func (x *Index) list(ctx context.Context, indexes []string, name string, digests []download.Digest) (wheels []wheel, failures error) {
	for _, index := range indexes {
		page, from, err := x.Client.Page(ctx, strings.TrimRight(index, "/")+"/"+name+"/", "application/vnd.pypi.simple.v1+json, text/html;q=0.1")
		base, _ := url.Parse(from) // A client has used it.
		files := filesOf(page)
		if err == nil && files == nil {
			err = fmt.Errorf("%s lists no file of %s, and may be a page for signing in; check the index and your credentials for it", download.Shown(from), name)
		}
		for _, file := range files {
			address, err := base.Parse(file.URL)
			for _, digest := range digests {
				if err == nil && strings.EqualFold(file.Hashes[digest.Algorithm()], digest.Hex()) {
					found := newWheel(file.Filename, address.String(), "", nil)
					found.digest = digest
					wheels = append(wheels, found)
				}
			}
		}
		failures = errors.Join(failures, err)
	}
	return wheels, failures
}

type indexedFile struct {
	Filename, URL string
	Hashes        map[string]string
}

var linkPattern = regexp.MustCompile(`(?i)href\s*=\s*["']([^"'#]+)#(\w+)=(\w+)["']`)

func filesOf(page []byte) []indexedFile {
	var listing struct{ Files []indexedFile }
	if json.Unmarshal(page, &listing) != nil {
		for _, link := range linkPattern.FindAllStringSubmatch(string(page), -1) {
			listing.Files = append(listing.Files, indexedFile{URL: html.UnescapeString(link[1]), Hashes: map[string]string{link[2]: link[3]}})
		}
	}
	return listing.Files
}
