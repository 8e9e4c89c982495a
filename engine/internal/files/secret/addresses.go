package secret

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// maxInstallerFile is above the size of any lock file that is read.
const maxInstallerFile = 256 << 20

var installerFiles = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml",
	"pipfile", "pip.conf", "pip.ini", "setup.cfg", "setup.py", "tox.ini", "environment.yml", "environment.yaml", ".condarc",
	"dockerfile", ".gitmodules", "manifest.json",
}

// userInfo captures what stands between the scheme and the host of a web address.
var userInfo = regexp.MustCompile(`://([^\s/"'?#]+)@[\w\[]`)

// placeholder matches a variable, or the mark that a manual or a tool puts in a password's place.
var placeholder = regexp.MustCompile(`^(\$|%\w+%$|%\(|[{<]|\*+$)`)

// InAddresses finds a password or a token within an address, such as https://user:password@host,
// in a file from which an installer takes addresses. Other files are not read, since manuals
// and tests are full of made-up addresses of that form.
func InAddresses(file tree.Entry) (Finding, bool, error) {
	name := strings.ToLower(path.Base(file.Path))
	isList := path.Ext(name) == ".txt" || path.Ext(name) == ".in"
	isInstallers := slices.Contains(installerFiles, name) || path.Ext(name) == ".toml" || path.Ext(name) == ".lock"
	if _, published := withinDependency(file.Path); published || !isList && !isInstallers {
		return Finding{}, false, nil
	}
	content, err := file.Source.Read(maxInstallerFile)
	if errors.Is(err, tree.ErrTooLarge) {
		return Finding{}, false, nil
	} else if err != nil {
		return Finding{}, false, err
	}
	if decoded, err := text.Decode(content); err == nil {
		content = decoded
	}
	if isList && !isRequirements(file.Path, content) {
		return Finding{}, false, nil
	}
	for _, at := range userInfo.FindAllSubmatchIndex(content, -1) {
		if bytes.HasSuffix(bytes.TrimSuffix(content[:at[0]], []byte("s")), []byte("http")) && isCredential(content[at[2]:at[3]]) {
			return Finding{file.Path, Match{"an address with a password", text.LineAt(content, at[0])}}, true, nil
		}
	}
	return Finding{}, false, nil
}

// isRequirements knows a file of pip's by its name, or else by what only such a file has.
func isRequirements(file string, content []byte) bool {
	file = strings.ToLower(file)
	return strings.Contains(file, "requirements") || strings.Contains(file, "constraints") ||
		slices.ContainsFunc([]string{"index-url", "--hash=", " @ http", " @ git+"}, func(mark string) bool { return bytes.Contains(content, []byte(mark)) })
}

// isCredential also takes a long user name with no password, which is how many hosts are given a token.
func isCredential(userInfo []byte) bool {
	const shortestToken = 20
	user, password, _ := bytes.Cut(userInfo, []byte(":"))
	if len(password) > 0 {
		return !placeholder.Match(password)
	}
	return len(user) >= shortestToken && !placeholder.Match(user) && looksIssued(user)
}
