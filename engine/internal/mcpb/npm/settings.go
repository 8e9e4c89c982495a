package npm

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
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

// Settings is npm's configuration. It decides where a tarball comes from, and
// never which one it is.
type Settings struct {
	values map[string]string
	// registries has, by a tarball's address, the registry of that package.
	registries sync.Map
}

// LoadSettings reads the user's .npmrc, then the project's, then npm_config_*
// variables, and then the registry, of which each overrules the ones before. The
// project's file need not exist, and the registry may be empty.
func LoadSettings(projectFile, registry string) (*Settings, error) {
	variables := map[string]string{}
	for _, variable := range os.Environ() {
		const prefix = "npm_config_"
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(name), prefix) && value != "" {
			if name = name[len(prefix):]; !strings.HasPrefix(name, "//") {
				name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
			}
			variables[name] = value
		}
	}
	userFile := variables["userconfig"]
	if home, err := os.UserHomeDir(); err == nil && userFile == "" {
		userFile = filepath.Join(home, ".npmrc")
	}
	s := &Settings{values: map[string]string{}}
	if err := errors.Join(s.read(userFile), s.read(projectFile)); err != nil {
		return nil, err
	}
	maps.Copy(s.values, variables)
	s.values["registry"] = cmp.Or(registry, s.values["registry"])
	return s, nil
}

var variablePattern = regexp.MustCompile(`\$\{[^${}]+\}`)

func (s *Settings) read(file string) error {
	content, err := os.ReadFile(file)
	if file == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		content, err = text.Decode(content)
	}
	if err != nil {
		return fmt.Errorf("npm's settings in %s: %w", file, err)
	}
	expand := func(written string) string {
		return variablePattern.ReplaceAllStringFunc(strings.TrimSpace(written), func(variable string) string {
			return os.Getenv(strings.TrimSuffix(variable[2:len(variable)-1], "?"))
		})
	}
	for line := range strings.Lines(string(content)) {
		name, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if !found || strings.HasPrefix(name, "#") || strings.HasPrefix(name, ";") {
			continue
		}
		if value = strings.TrimSpace(value); len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && strings.HasSuffix(value, value[:1]) {
			value = value[1 : len(value)-1]
		} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
			value = value[:comment]
		}
		s.values[expand(name)] = expand(value)
	}
	return nil
}

// usualPath is where most registries have a package's tarball.
func (n *node) usualPath() string {
	return "/" + n.name + "/-/" + path.Base(n.name) + "-" + n.version + ".tgz"
}

// addressAt is that of a package at the registry of a project's own settings, which may be empty.
func (n *node) addressAt(registry string) string {
	if registry == "" {
		return ""
	}
	return strings.TrimRight(os.ExpandEnv(registry), "/") + n.usualPath()
}

func (n *node) scope() string {
	scope, _, _ := strings.Cut(n.name, "/")
	return scope
}

// addresses lists where a tarball may be. The user's registry comes first, since
// many can reach nothing but their mirror, whoever wrote the lock.
func (s *Settings) addresses(n *node) []string {
	registry := cmp.Or(s.values[n.scope()+":registry"], s.values["registry"])
	var addresses []string
	if registry != "" && (n.resolved == "" || strings.HasSuffix(n.resolved, n.usualPath())) {
		addresses = append(addresses, strings.TrimRight(registry, "/")+n.usualPath())
	}
	if n.resolved != "" {
		addresses = append(addresses, n.resolved)
		s.registries.Store(n.resolved, registry)
	}
	return slices.Compact(addresses)
}

var installersRegistry = sync.OnceValue(func() string {
	for _, installer := range []string{byNpm, byPnpm} {
		if printed := strings.TrimSpace(lock.AskInstaller(installer, "config", "get", "registry")); strings.HasPrefix(printed, "http") {
			return strings.TrimRight(printed, "/")
		}
	}
	return ""
})

// defaultAddresses is for a package that neither the lock nor the settings give an address.
func (s *Settings) defaultAddresses(n *node) []string {
	if installersRegistry() == "" {
		return nil
	}
	return []string{installersRegistry() + n.usualPath()}
}

// Access has the user's credentials, proxy and certificates.
func (s *Settings) Access() download.Access {
	return download.Access{Authorization: s.authorization, Proxy: s.proxy, CAFile: s.values["cafile"]}
}

// authorization falls back, as npm does, on the credential of the package's registry if that
// is on the same host. GitLab has a group's registry and its projects' tarballs at different paths.
func (s *Settings) authorization(address *url.URL) string {
	if own := s.credential(address); own != "" {
		return own
	}
	written := s.values["registry"]
	if ofPackage, found := s.registries.Load(address.String()); found {
		written, _ = ofPackage.(string)
	}
	if registry, err := url.Parse(written); err == nil && registry.Host == address.Host && registry.Scheme == address.Scheme {
		return s.credential(registry)
	}
	return ""
}

// credential takes the one whose //host/path/ covers the most of an address.
func (s *Settings) credential(address *url.URL) string {
	for scope := "//" + address.Host + path.Clean("/"+address.Path); scope != "/"; scope = tree.Parent(scope) {
		value := func(name string) string { return cmp.Or(s.values[scope+"/:"+name], s.values[scope+":"+name]) }
		password, _ := base64.StdEncoding.DecodeString(value("_password"))
		switch {
		case value("_authToken") != "":
			return "Bearer " + value("_authToken")
		case value("_auth") != "":
			return "Basic " + value("_auth")
		case value("username") != "" && len(password) > 0:
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(value("username")+":"+string(password)))
		}
	}
	return ""
}

func (s *Settings) proxy(request *http.Request) (*url.URL, error) {
	for domain := range strings.SplitSeq(s.values["noproxy"], ",") {
		if domain = strings.Trim(domain, " ."); domain != "" && strings.HasSuffix("."+request.URL.Hostname(), "."+domain) {
			return nil, nil
		}
	}
	address := cmp.Or(s.values["https-proxy"], s.values["proxy"])
	if !strings.Contains(address, "://") { // npm also takes null and false for none.
		return http.ProxyFromEnvironment(request)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the proxy in npm's settings is not a valid address")
	}
	return parsed, nil
}
