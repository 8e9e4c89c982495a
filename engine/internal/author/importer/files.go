package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/agentpack/rules_agentpack/engine/internal/author/buildfile"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/files/portable"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// write is a file or folder to publish. An empty folder is removed instead.
type write struct {
	path string // from the workspace's top folder
	tree.Artifact
}

// stored is files as they lie in the package: by their own paths below one
// folder, and those that could not under safe names in another.
type stored struct {
	folder         string
	plain, renamed *tree.Plan
	paths          map[string]string // of the renamed, by label
}

// reservedNames would make a package or repository of their folder, or be read by Git. Case is ignored, as on macOS.
var reservedNames = []string{"build", "build.bazel", "module.bazel", "repo.bazel", "workspace", "workspace.bazel", ".gitignore", ".gitattributes", ".gitmodules"}

// canCarry reports whether glob and Git take a file at this path, on any system.
func canCarry(file string) bool {
	parts := strings.Split(strings.ToLower(file), "/")
	return !slices.Contains(reservedNames, parts[len(parts)-1]) && !slices.ContainsFunc(parts, func(part string) bool {
		return part == ".git" || strings.Contains(part, "\x7f") || portable.WindowsFault(part) != ""
	})
}

var unsafeCharacter = regexp.MustCompile(`[^A-Za-z0-9.-]`)

// safeName depends on the path alone, so that it stays when other files come and go.
func safeName(file string) string {
	base := unsafeCharacter.ReplaceAllString(path.Base(file), "_")
	return tree.SumOf([]byte(file)).Hex()[:8] + "-" + strings.TrimRight(base[max(len(base)-64, 0):], ".")
}

func store(folder string, files *tree.Plan) (stored, error) {
	s := stored{folder: folder, plain: new(tree.Plan), renamed: new(tree.Plan), paths: map[string]string{}}
	var folded tree.Plan // the plain files as macOS and Windows see them
	for _, file := range files.Entries() {
		into, name := s.plain, file.Path
		if !canCarry(name) || folded.Add(portable.Fold(name), tree.Text(""), "") != nil {
			into, name = s.renamed, safeName(name)
			s.paths[s.renamedFolder()+"/"+name] = file.Path
		}
		if err := into.Add(name, file.Source, file.Origin); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s stored) renamedFolder() string { return s.folder + ".renamed" }

// glob is empty when there is no file, as Bazel refuses an empty result.
func (s stored) glob() string {
	if s.plain.Len() == 0 {
		return ""
	}
	return "glob([" + buildfile.Literal(s.folder+"/**") + "])"
}

// content maps each of its folders, from the package, to what that holds.
func (s stored) content() map[string]tree.Artifact {
	return map[string]tree.Artifact{s.folder: {Folder: s.plain}, s.renamedFolder(): {Folder: s.renamed}}
}

// target is a rule call and the files that belong to it.
type target struct {
	kind, name string
	rule       *build.Rule // nil when it does not exist yet
	recorded   buildfile.Attributes
	content    map[string]tree.Artifact
}

// merge adds a target with its files. A target that exists belongs to its user, and
// changes only under Overwrite.
func (m *importing) merge(t target, aheadOf *build.Rule) (*build.Rule, error) {
	var writes []write
	var altered []string // those that are on disk with other content
	for name, wanted := range t.content {
		same, absent, err := compare(m.place.onDisk(name), wanted)
		if err != nil {
			return nil, err
		}
		if name = path.Join(m.place.pkg, name); !same {
			writes = append(writes, write{name, wanted})
			if !absent || t.rule != nil {
				altered = append(altered, name)
			}
		}
	}
	slices.Sort(altered)
	switch {
	case m.Overwrite && t.rule != nil:
		buildfile.Update(t.rule, t.recorded)
	case t.rule != nil:
		if kept := append(buildfile.Differing(t.rule, t.recorded), altered...); len(kept) > 0 {
			m.warn("%s exists and is kept, although the recording differs in %s; --overwrite takes the recording's", m.place.label(t.name), text.List(kept))
		}
		return t.rule, nil
	case len(altered) > 0 && !m.Overwrite:
		return nil, fmt.Errorf("%s exists and holds other content than the recording; move it away, or pass --overwrite to replace it", altered[0])
	default:
		t.rule = m.build.Add(t.kind, t.name, t.recorded, aheadOf)
	}
	m.writes = append(m.writes, writes...)
	return t.rule, nil
}

func isEmpty(artifact tree.Artifact) bool {
	return artifact.Folder != nil && artifact.Folder.Len() == 0
}

func compare(onDisk string, wanted tree.Artifact) (same, absent bool, err error) {
	// Listing reads all of the content, so a damaged capture fails before anything is written.
	listing, err := wanted.List()
	if err != nil {
		return false, false, err
	}
	found, err := tree.Open(onDisk)
	if errors.Is(err, fs.ErrNotExist) || err == nil && isEmpty(found) {
		return isEmpty(wanted), true, nil
	} else if err != nil {
		return false, false, err
	}
	present, err := found.List()
	return slices.Equal(present, listing), false, err
}

// write publishes the BUILD file last, so that it never names what is not there.
func (m *importing) write(ctx context.Context) error {
	slices.SortFunc(m.writes, func(a, b write) int { return strings.Compare(a.path, b.path) })
	if m.build.IsEdited() {
		m.writes = append(m.writes, write{m.build.Path, tree.Artifact{File: tree.Text(m.build.Text())}})
	}
	for _, w := range m.writes {
		destination := filepath.Join(m.place.root, w.path)
		// A BUILD file that is a link stays one.
		if resolved, err := filepath.EvalSymlinks(destination); err == nil && w.Folder == nil {
			destination = resolved
		}
		var err error
		if isEmpty(w.Artifact) {
			err = os.RemoveAll(destination)
		} else {
			_, err = disk.Publish(ctx, w.Artifact, destination, disk.Options{Sync: true, Replace: true})
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", w.path, err)
		}
		m.result.Written = append(m.result.Written, w.path)
	}
	return nil
}
