package dpkg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Archive is where the packages of a distribution come from.
type Archive struct {
	Architecture string
	Files        []string // Files holds paths of .list and .sources files.
	Lines        []string // Lines holds entries as a sources.list has them.
}

// basePackages are those of a minimal base image. They are locked too, since a
// package may need the very version of a base package that it was built with.
var basePackages = []string{"?essential", "?priority(required)", "?exact-name(apt)"}

// standInPackage has the dependencies of a .deb file, which is not at hand.
const standInPackage = "agentpack-downloaded-file"

// Resolve has apt choose the files for each image, as if nothing were installed.
// apt works in a scratch folder, and downloads only indexes.
func Resolve(ctx context.Context, archive Archive, images map[string]lock.Request, progress func(image string)) (*lock.Lock, error) {
	folder, err := os.MkdirTemp("", "agentpack-apt-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	r := resolver{folder: folder}
	if err := r.configure(ctx, archive); err != nil {
		return nil, err
	}
	locked := lock.New(archive.Architecture)
	for _, name := range slices.Sorted(maps.Keys(images)) {
		progress(name)
		files, err := r.resolve(ctx, images[name])
		if err == nil {
			err = locked.Add(name, images[name], files)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot lock the packages of %s: %w", name, err)
		}
	}
	locked.Release = r.release
	return locked, nil
}

type resolver struct {
	folder  string
	release string
}

func (r *resolver) write(name, content string) error {
	path := filepath.Join(r.folder, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// configure gives apt the machine's keys, logins and network settings, but neither its
// sources and preferences, which would change the answer, nor its hooks, which change the machine.
func (r *resolver) configure(ctx context.Context, archive Archive) error {
	settings, err := output(ctx, "apt-config", "dump", "--no-empty", "Acquire")
	if err != nil {
		return fmt.Errorf("locking needs apt 2.0 or later, so run it on Ubuntu or Debian, or in a container of one: %w", err)
	}
	config := fmt.Sprintf(`Dir "%[1]s"; Dir::State::status "%[1]s/status";
Dir::Etc::trusted "/etc/apt/trusted.gpg"; Dir::Etc::trustedparts "/etc/apt/trusted.gpg.d";
Dir::Etc::netrc "/etc/apt/auth.conf"; Dir::Etc::netrcparts "/etc/apt/auth.conf.d";
APT::Architecture "%[2]s"; APT::Architectures { "%[2]s"; }; APT::Install-Recommends "false"; APT::Sandbox::User "root";
APT::Get::Always-Include-Phased-Updates "true"; Acquire::Languages "none"; Acquire::ForceHash "SHA256";
`, r.folder, archive.Architecture)
	for line := range strings.Lines(settings) {
		for _, prefix := range []string{"acquire::http", "acquire::check-", "acquire::retries", "acquire::forceipv"} {
			if strings.HasPrefix(strings.ToLower(line), prefix) {
				config += line
			}
		}
	}
	err = errors.Join(r.write("apt.conf", config), r.write("status", ""), r.write("etc/apt/sources.list", strings.Join(archive.Lines, "\n")+"\n"))
	for _, folder := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(r.folder, folder), 0o755))
	}
	for i, file := range archive.Files {
		err = errors.Join(err, r.copySources(i, file))
	}
	return err
}

func (r *resolver) copySources(number int, file string) error {
	extension := filepath.Ext(file)
	if extension != ".list" && extension != ".sources" {
		return fmt.Errorf("apt tells the format of %s by its name; end that in .list or .sources", file)
	}
	content, err := tree.File(file).Read(1 << 20)
	if err == nil {
		content, err = text.Decode(content)
	}
	if err != nil {
		return err
	}
	return r.write(fmt.Sprintf("etc/apt/sources.list.d/archive-%d%s", number, extension), text.Newlines(string(content)))
}

func (r *resolver) apt(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "apt-get", append([]string{"-q"}, args...)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "APT_CONFIG="+filepath.Join(r.folder, "apt.conf"))
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		// apt explains a conflict on its standard output.
		_, conflict, _ := strings.Cut(stdout.String(), "The following packages have unmet dependencies:")
		return "", fmt.Errorf("apt-get %s failed (%w):\n%s", args[0], err, apt.Redact(strings.Trim(conflict+stderr.String(), "\n")))
	}
	return stdout.String(), nil
}

func (r *resolver) resolve(ctx context.Context, request lock.Request) ([]lock.File, error) {
	var sources string
	for i, source := range request.Sources {
		key := fmt.Sprintf("key-%d%s", i, source.Key.Extension())
		if err := r.write(key, string(source.Key)); err != nil {
			return nil, err
		}
		sources += source.Line(filepath.Join(r.folder, key))
	}
	if err := r.write("etc/apt/sources.list.d/vendors.list", sources); err != nil {
		return nil, err
	}
	if _, err := r.apt(ctx, "update", "--error-on=any"); err != nil {
		return nil, err
	}
	repositories, err := r.repositories(ctx)
	if err != nil {
		return nil, err
	}
	wanted := slices.Concat(basePackages, request.Packages)
	if request.File != nil {
		standIn, err := r.buildStandIn(ctx, request.File)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, standIn)
	}
	printed, err := r.apt(ctx, append([]string{"install", "--yes", "--print-uris", "--"}, wanted...)...)
	if err != nil {
		return nil, err
	}
	return parseURIs(printed, repositories)
}

func (r *resolver) buildStandIn(ctx context.Context, file *apt.File) (string, error) {
	control := "Package: " + standInPackage + "\nVersion: 1\nArchitecture: all\n"
	if len(file.Relations) > 0 {
		control += "Depends: " + file.DependsField() + "\n"
	}
	if err := r.write("stand-in/DEBIAN/control", control); err != nil {
		return "", err
	}
	built := filepath.Join(r.folder, "stand-in.deb")
	_, err := output(ctx, "dpkg-deb", "--nocheck", "--build", filepath.Join(r.folder, "stand-in"), built)
	return built, err
}

// repositories lists the addresses of the sources, and notes the distribution's release.
func (r *resolver) repositories(ctx context.Context) ([]string, error) {
	printed, err := r.apt(ctx, "indextargets", "Created-By: Packages")
	indexes, _ := deb.ParseStanzas(printed)
	var addresses []string
	for _, index := range indexes {
		address := index["repo-uri"]
		if address != withoutCredentials(address) {
			return nil, errors.New("a source holds a user name or password, which the lock would publish; move them to /etc/apt/auth.conf.d")
		}
		addresses = append(addresses, strings.TrimRight(address, "/"))
		if origin := index["origin"]; r.release == "" && (origin == "Ubuntu" || origin == "Debian") {
			r.release, _, _ = strings.Cut(index["codename"], "-")
		}
	}
	// One address may start with another, and a file belongs to the longer.
	slices.SortFunc(addresses, func(a, b string) int { return len(b) - len(a) })
	return addresses, err
}

// parseURIs reads lines of the form 'URL' name_version_architecture.deb size SHA256:hash.
func parseURIs(printed string, repositories []string) ([]lock.File, error) {
	var files []lock.File
	for line := range strings.Lines(printed) {
		words := strings.Fields(line)
		if !strings.HasPrefix(line, "'") || len(words) < 3 || strings.HasPrefix(words[1], standInPackage+"_") {
			continue
		}
		address, parts := strings.Trim(words[0], "'"), strings.Split(words[1], "_")
		at := slices.IndexFunc(repositories, func(repository string) bool { return strings.HasPrefix(address, repository+"/") })
		sum, hasSum := strings.CutPrefix(words[len(words)-1], "SHA256:")
		if !hasSum {
			return nil, fmt.Errorf("the index gives no SHA-256 for %s; use a repository that does", address)
		} else if at < 0 || len(parts) != 3 {
			return nil, fmt.Errorf("cannot tell the repository and version of %s, which apt would download", address)
		}
		version, err := url.PathUnescape(parts[1])
		if err != nil {
			return nil, err
		}
		files = append(files, lock.File{
			Name: parts[0], Version: version, Repository: repositories[at], Path: address[len(repositories[at])+1:], SHA256: sum,
		})
	}
	return files, nil
}
