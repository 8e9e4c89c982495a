package secret

import (
	"path"
	"slices"
	"strings"
)

const credentialsFile = "a credentials file"

func kindByName(file string) string {
	file = strings.ToLower(file)
	name := path.Base(file)
	switch name {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk":
		return "an SSH key"
	case ".netrc", "_netrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token", ".htpasswd",
		"credentials.json", ".credentials.json", "application_default_credentials.json":
		return credentialsFile
	}
	switch path.Base(path.Dir(file)) + "/" + name {
	case ".aws/credentials", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
		".codex/auth.json", ".docker/config.json", ".kube/config":
		return credentialsFile
	}
	switch extension := path.Ext(name); {
	case strings.HasPrefix(name, ".mcpregistry_"), strings.HasPrefix(name, "client_secret") && extension == ".json":
		return credentialsFile
	case extension == ".p12", extension == ".pfx":
		return "a key store"
	case (extension == ".env" || strings.HasPrefix(name, ".env.")) && !isTemplate(name):
		return "an environment file"
	}
	return ""
}

func isTemplate(name string) bool {
	return slices.ContainsFunc([]string{"example", "sample", "template", "dist", "default", "schema"},
		func(word string) bool { return strings.Contains(name, word) })
}

// withinDependency returns the rest of a path below a folder of installed packages.
func withinDependency(file string) (string, bool) {
	for _, folder := range []string{"node_modules/", "site-packages/"} {
		if at := strings.LastIndex(file, folder); at == 0 || at > 0 && file[at-1] == '/' {
			return file[at+len(folder):], true
		}
	}
	return "", false
}

func isCode(file string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".map", ".py", ".pyc"}, path.Ext(file))
}

// isSample reports whether a path in a package is its documentation or test data.
func isSample(file string) bool {
	file = strings.ToLower(file)
	for _, mark := range []string{".test.", ".spec.", ".d.ts", ".d.mts", ".d.cts"} {
		if strings.Contains(file, mark) {
			return true
		}
	}
	for part := range strings.SplitSeq(file, "/") {
		switch strings.Trim(part, "_") {
		case "test", "tests", "testdata", "selftest", "spec", "fixture", "fixtures", "example", "examples", "doc", "docs":
			return true
		}
	}
	return strings.HasSuffix(file, ".md") || strings.HasSuffix(file, ".rst")
}
