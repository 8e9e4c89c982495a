// Package registry serves tarballs as an npm registry does and wheels as a Python
// index does, so that the real npm and uv can lock against loopback.
package registry

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Registry is an http.Handler. npm's packages are at its root, and the index is at /simple.
type Registry struct {
	files    map[string]string           // From an address's path to a file on disk.
	versions map[string][]map[string]any // From a name to the package.json of each tarball.
	links    map[string]string           // From a name to the index's page.
}

// New serves the tarballs and wheels in some folders.
func New(folders ...string) (*Registry, error) {
	r := &Registry{map[string]string{}, map[string][]map[string]any{}, map[string]string{}}
	for _, folder := range folders {
		files, err := filepath.Glob(filepath.Join(folder, "*.[tw][gh][zl]"))
		for i := 0; i < len(files) && err == nil; i++ {
			err = r.add(files[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Registry) add(file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if base := filepath.Base(file); strings.HasSuffix(base, ".whl") {
		name := strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(strings.Split(base, "-")[0]))
		r.files["/wheels/"+base] = file
		r.links[name] += fmt.Sprintf("<a href=\"../../wheels/%s#sha256=%x\">%[1]s</a>\n", base, sha256.Sum256(content))
		return nil
	}
	described, err := packageJSON(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	name, sum := described["name"].(string), sha512.Sum512(content)
	address := fmt.Sprintf("/%s/-/%s-%s.tgz", name, path.Base(name), described["version"])
	described["dist"] = map[string]string{
		"tarball": "ORIGIN" + address, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
		"shasum": fmt.Sprintf("%x", sha1.Sum(content)),
	}
	r.files[address], r.versions[name] = file, append(r.versions[name], described)
	return nil
}

func packageJSON(file string) (described map[string]any, err error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	plain, err := gzip.NewReader(opened)
	for archive := tar.NewReader(plain); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil && strings.Count(header.Name, "/") == 1 && path.Base(header.Name) == "package.json" {
			return described, json.NewDecoder(archive).Decode(&described)
		}
	}
	return nil, err
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	wanted := request.URL.Path
	name := strings.Trim(wanted, "/")
	switch project, isIndex := strings.CutPrefix(name, "simple/"); {
	case r.files[wanted] != "":
		http.ServeFile(w, request, r.files[wanted])
	case isIndex && r.links[project] != "":
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, r.links[project])
	case r.versions[name] != nil:
		versions := map[string]any{}
		for _, described := range r.versions[name] {
			versions[described["version"].(string)] = described
		}
		page, _ := json.Marshal(map[string]any{"name": name, "versions": versions, "dist-tags": map[string]any{}})
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, strings.ReplaceAll(string(page), `"ORIGIN/`, `"http://`+request.Host+"/"))
	default:
		http.NotFound(w, request)
	}
}
