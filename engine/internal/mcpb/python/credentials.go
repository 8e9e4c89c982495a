package python

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// namedIndex is an index whose credentials are in variables that have its name.
type namedIndex struct{ Name, URL string }

var (
	nameBeforeAddress = regexp.MustCompile(`^([\w.-]+)=`)
	notAlphanumeric   = regexp.MustCompile(`[^A-Z0-9]`)
)

// cutIndexName reads NAME=URL, as uv's variables may have it, or an address alone.
func cutIndexName(written string) namedIndex {
	if match := nameBeforeAddress.FindStringSubmatch(written); match != nil {
		return namedIndex{match[1], written[len(match[0]):]}
	}
	return namedIndex{URL: written}
}

// uvIndexes lists the indexes of uv's variables and settings. A uv.lock has their addresses, but not their names.
func uvIndexes(files lock.Files) (indexes []namedIndex) {
	for written := range strings.FieldsSeq(os.Getenv("UV_INDEX") + " " + os.Getenv("UV_DEFAULT_INDEX")) {
		indexes = append(indexes, cutIndexName(written))
	}
	paths := []string{files.Locate("uv.toml"), files.Locate("pyproject.toml"), os.Getenv("UV_CONFIG_FILE")}
	home, _ := os.UserHomeDir()
	if settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), os.Getenv("APPDATA"), filepath.Join(home, ".config")); filepath.IsAbs(settings) {
		paths = append(paths, filepath.Join(settings, "uv", "uv.toml"))
	}
	for _, path := range paths {
		var file struct {
			Index []namedIndex
			Tool  struct{ UV struct{ Index []namedIndex } }
		}
		_, _ = toml.DecodeFile(path, &file) // What is absent or damaged names no index.
		indexes = slices.Concat(indexes, file.Index, file.Tool.UV.Index)
	}
	return indexes
}

// addLogin notes the credentials of an index from the variables PREFIX_NAME_USERNAME and PREFIX_NAME_PASSWORD.
func (x *Index) addLogin(prefix string, index namedIndex) {
	prefix += "_" + notAlphanumeric.ReplaceAllString(strings.ToUpper(index.Name), "_")
	user, password := os.Getenv(prefix+"_USERNAME"), os.Getenv(prefix+"_PASSWORD")
	if address, err := url.Parse(index.URL); err == nil && index.Name != "" && user+password != "" {
		address.User = url.UserPassword(cmp.Or(user, address.User.Username()), password)
		x.logins = append(x.logins, address)
	}
}

// Access sends an index's user and password to that host alone.
func (x *Index) Access() download.Access {
	return download.Access{CAFile: os.Getenv("PIP_CERT"), Authorization: x.authorization}
}

// authorization takes, of several indexes on one host, the one whose path is most like the address.
func (x *Index) authorization(address *url.URL) string {
	logins := slices.Clone(x.logins)
	for _, written := range x.addresses() {
		if index, err := url.Parse(written); err == nil && index.User != nil {
			logins = append(logins, index)
		}
	}
	logins = slices.DeleteFunc(logins, func(index *url.URL) bool { return index.Scheme != address.Scheme || index.Host != address.Host })
	if len(logins) == 0 {
		return ""
	}
	likeness := func(index *url.URL) (shared int) {
		ours, theirs := strings.Split(address.Path, "/"), strings.Split(index.Path, "/")
		for shared < min(len(ours), len(theirs)) && ours[shared] == theirs[shared] {
			shared++
		}
		return shared
	}
	login := slices.MaxFunc(logins, func(a, b *url.URL) int { return cmp.Compare(likeness(a), likeness(b)) }).User
	password, _ := login.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password))
}
