package harbor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/lock"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// LockSet is the id of the file set that holds package_lock.
const LockSet = "lock"

// desktopPackages serve the display, the session, check.python, and the commands that
// computer-1 runs. Without webp it would send PNG screenshots labelled as WebP.
var desktopPackages = []string{
	"python3", "ca-certificates", "dbus-x11", "dconf-cli", "dconf-gsettings-backend", "fonts-dejavu-core", "imagemagick",
	"openbox", "passwd", "procps", "webp", "wmctrl", "x11-utils", "xdotool", "xvfb",
}

func desktopRequest(install *apt.Install) lock.Request {
	asked := install.AptWithFile()
	// If the user asks for one of our packages by version, apt must not get its plain name too.
	ours := slices.DeleteFunc(slices.Clone(desktopPackages), func(name string) bool {
		return slices.ContainsFunc(asked, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	})
	return lock.Request{Packages: append(ours, asked...), Sources: install.Sources, File: install.File}
}

// PackageRequests lists what the images of a harbor_dataset ask apt for, by their names
// in a lock. For a desktop_env it answers as for a dataset of that one environment.
func PackageRequests(ctx context.Context, request *action.Request, architecture string) (map[string]lock.Request, error) {
	var s spec
	var err error
	switch request.Kind {
	case "harbor_dataset":
		err = request.Spec(&s)
	case "desktop_env":
		s.Envs = make([]envSpec, 1)
		err = request.Spec(&s.Envs[0].Spec)
		for _, set := range request.Sets {
			set.ID = "0/" + set.ID
		}
	default:
		err = errors.New("it installs no Debian packages; name a harbor_dataset or a desktop_env")
	}
	if err != nil {
		return nil, err
	}
	for i := range s.Envs {
		s.Envs[i].Spec.Tasks = nil // Tasks need no packages, and proving them takes time.
	}
	members, err := readMembers(ctx, s.Envs, request)
	requests := map[string]lock.Request{}
	for _, m := range members {
		requests[m.Name], err = desktopRequest(&m.App.Install), cmp.Or(err, m.checkArchitecture(architecture))
	}
	return requests, err
}

func (m *member) checkArchitecture(architecture string) error {
	if possible := m.App.Install.Architectures; !slices.Contains(possible, architecture) {
		return fmt.Errorf("the lock is for %s, and %s runs only on %s; lock with --architecture %s", architecture, m.label, possible[0], possible[0])
	}
	return nil
}

// step is one run of image/install.sh, and so one layer. Images that start with the
// same steps share those layers.
type step struct {
	name   string
	files  map[string]tree.Source // The files are the script's input.
	locked []lock.File
}

// packages plans the steps, with a lock or without.
type packages struct {
	lock    *lock.Lock // lock is nil without package_lock.
	mirrors map[string]string
	relock  string // relock tells the user how to make the lock again.
}

func openPackages(set *action.FileSet, mirrors map[string]string, label string) (*packages, error) {
	p := &packages{mirrors: map[string]string{}, relock: "run `agentpack packages lock " + label + "` with your sources"}
	if len(set.Inputs) == 0 {
		if len(mirrors) > 0 {
			return nil, errors.New("`package_mirrors` applies to the files of a lock; add `package_lock`, or remove it")
		}
		return p, nil
	}
	var err error
	if p.lock, err = lock.Read(set.Inputs[0].Source()); err != nil {
		return nil, fmt.Errorf("cannot use %s as `package_lock`: %w; %s", set.Inputs[0].Name, err, p.relock)
	}
	known := map[string]bool{}
	for _, file := range p.lock.Packages {
		known[file.Repository] = true
	}
	for _, from := range slices.Sorted(maps.Keys(mirrors)) {
		repository := strings.TrimRight(from, "/")
		if !known[repository] {
			return nil, fmt.Errorf("`package_mirrors` names %q, and the lock's repositories are %s; use one of those",
				apt.Redact(from), text.List(slices.Sorted(maps.Keys(known))))
		}
		p.mirrors[repository] = strings.TrimRight(mirrors[from], "/")
	}
	return p, nil
}

func lines(words []string) tree.Source {
	var all strings.Builder
	for _, word := range words {
		all.WriteString(word + "\n")
	}
	return tree.Text(all.String())
}

func namedStep(name string, packages []string) step {
	return step{name: name, files: map[string]tree.Source{"names": lines(packages)}}
}

// lockedFiles is empty without a lock.
func (m *member) lockedFiles() []lock.File { return m.steps[len(m.steps)-1].locked }

func (p *packages) steps(m *member) ([]step, error) {
	install := &m.App.Install
	if p.lock != nil {
		all, err := p.lockedStep(m.Name, m.label, desktopRequest(install))
		if err != nil {
			return nil, err
		}
		all.addFile(install.File)
		return []step{all}, m.checkArchitecture(p.lock.Architecture)
	}
	application := namedStep("application", install.AptWithFile())
	application.files["architectures"] = lines(install.Architectures)
	application.addFile(install.File)
	application.addSources(install.Sources)
	return []step{namedStep("desktop", desktopPackages), application}, nil
}

func (p *packages) lockedStep(image, owner string, request lock.Request) (step, error) {
	files, err := p.lock.Files(image, request)
	if err != nil {
		return step{}, fmt.Errorf("`package_lock` does not cover %s: %w; %s", owner, err, p.relock)
	}
	entries := make([]string, len(files))
	for i, file := range files {
		address, mirrored := p.mirrors[file.Repository]
		if !mirrored {
			address = file.Repository
		}
		if err := apt.CheckAddress(address); err != nil {
			return step{}, fmt.Errorf("the address for the lock's repository %s %w; give another in `package_mirrors`", apt.Redact(file.Repository), err)
		}
		entries[i] = strings.Join([]string{file.Name, file.Version, file.SHA256, address + "/" + file.Path}, " ")
	}
	s := step{name: "application", locked: files, files: map[string]tree.Source{
		"locked": lines(entries), "architectures": lines([]string{p.lock.Architecture}),
	}}
	if p.lock.Release != "" {
		s.files["release"] = lines([]string{p.lock.Release})
	}
	return s, nil
}

func (s *step) addFile(file *apt.File) {
	if file == nil {
		return
	}
	s.files["download"] = lines([]string{file.SHA256 + " " + file.URL})
	if file.Replaced {
		s.files["depends"], s.files[apt.ReplaceScriptFile] = lines([]string{file.DependsField()}), shipped(apt.ReplaceScript)
	}
}

func (s *step) addSources(sources []apt.Source) {
	var list string
	for i, source := range sources {
		key := fmt.Sprintf("key-%d%s", i+1, source.Key.Extension())
		s.files[key] = tree.Bytes(source.Key)
		list += source.Line(packagesFolder + s.name + "/" + key)
	}
	if list != "" {
		s.files["sources.list"] = tree.Text(list)
	}
}
