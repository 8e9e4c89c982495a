package match

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// untouchedFile is a file that a task leaves alone. All tasks of an environment share it.
type untouchedFile struct {
	format string // It is empty if the bytes are compared.
	places int
	encoded
	problem error
}

// untouchedFile reads a document, so that saving it again is no change. Nobody saves a picture or a PDF by accident.
func (h *Home) untouchedFile(name string, require []string) untouchedFile {
	key := name + "\n" + strings.Join(require, "\n")
	if known, ok := h.untouched[key]; ok {
		return known
	}
	var u untouchedFile
	data, err := h.content(name)
	if formats := document.Detect(name, data, require); err != nil || len(formats) == 0 || formats[0] == "png" || document.Formats[formats[0]].Partial {
		u.problem = err
	} else if format, read, err := h.detect(name, require); err != nil {
		u.problem = err
	} else {
		u = untouchedFile{format: format, places: read.Places, encoded: encode(unmarked(read.Root))}
	}
	if h.untouched == nil {
		h.untouched = map[string]untouchedFile{}
	}
	h.untouched[key] = u
	return u
}

// roomFor is how large a document may be and still be read. One far larger than the solution's cannot match it.
func roomFor(places int) int { return min(3*places+200_000, document.MaxPlaces) }

// accept lets a file be as it is in a home.
func (p *planner) accept(file *File, name string, home *Home) error {
	sum, err := home.sum(name)
	if err != nil || !home.has(name) || slices.Contains(file.SHA256, sum) {
		return err
	}
	isFirst := file.SHA256 == nil && file.Documents == nil
	file.SHA256 = append(file.SHA256, sum)
	switch u := home.untouchedFile(name, p.Require); {
	case u.problem != nil:
		p.ignore("%s must keep its very bytes, as %v.", name, u.problem)
	case u.format != "" && (isFirst || u.format == file.Format):
		file.Format, file.MaxPlaces = u.format, max(file.MaxPlaces, roomFor(u.places))
		if key := p.add(u.encoded); !slices.Contains(file.Documents, key) {
			file.Documents = append(file.Documents, key)
		}
	}
	return nil
}

// hasOwnFreedom reports whether a freedom names a file in `file`.
func (p *planner) hasOwnFreedom(name string) bool {
	return slices.ContainsFunc(p.Check.Free, func(f check.Freedom) bool { return f.File != "" && compiled(globPattern(f.File)).MatchString(name) })
}

// file says what one file must hold, or is nil if it may hold anything.
func (p *planner) file(name string, end *Home) (file *File, isChanged bool, err error) {
	switch {
	case !end.has(name) && !p.Seed.has(name):
		p.FreeFiles = append(p.FreeFiles, globPattern(name))
		p.ignore("%s may appear, as it does in the idle state.", name)
		return nil, false, nil
	case !end.has(name) && p.idle.has(name):
		return &File{Presence: Absent}, true, nil
	case !end.has(name) || sameFile(end, p.Seed, name) && !p.hasOwnFreedom(name):
		file = &File{Presence: Required}
	case !p.idle.has(name) && !p.hasOwnFreedom(name) && p.isCopy(name, end):
		file = &File{Presence: Required}
		return file, true, p.accept(file, name, end)
	default:
		if file, isChanged, err = p.editedFile(name, end); err != nil || isChanged || !p.isClosed(name) {
			return file, isChanged, err
		}
	}
	if !p.Seed.has(name) || !p.idle.has(name) {
		file.Presence = Optional
	}
	return file, false, errors.Join(p.accept(file, name, p.Seed), p.accept(file, name, p.idle))
}

// isCopy recognises a file that was moved or copied. Nothing in it is new.
func (p *planner) isCopy(name string, end *Home) bool {
	sum, _ := end.sum(name)
	return slices.ContainsFunc(p.Seed.Files.Paths(), func(other string) bool {
		otherSum, err := p.Seed.sum(other)
		return err == nil && sum == otherSum
	})
}

func (p *planner) editedFile(name string, end *Home) (*File, bool, error) {
	sum, err := end.sum(name)
	if err != nil {
		return nil, false, err
	}
	file := &File{Presence: Required}
	if end.holdsEarlierWork(name) {
		p.find(finding.SolutionHoldsEarlierWork, "The recorded %s also holds an earlier task's edit. Grading takes that out, but the file as it is scores 0, "+
			"so it cannot serve as an oracle. Record with `rewind` between tasks.", name)
	} else if name != snapshot.DconfDatabase {
		file.SHA256 = []string{sum}
	}
	format, read, err := end.detect(name, p.Require)
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		return nil, false, err
	} else if format == "" {
		return p.opaqueFile(name, file, end, err)
	}
	// A file that did not read the same way before is new as a whole.
	earlier := func(home *Home) *document.Document {
		if home.has(name) {
			if before, err := home.read(name, format, document.Options{Require: p.Require}); err == nil {
				return before
			}
		}
		return new(document.Document)
	}
	idle, seed := earlier(p.idle), earlier(p.Seed)
	root := p.markedRoot(name, read.Root, idle.Root, seed.Root)
	p.noteVolatile(name, root)
	c := comparison{require: p.Require}
	isChanged := !slices.ContainsFunc([]*document.Node{idle.Root, seed.Root}, func(before *document.Node) bool {
		return before != nil && c.matches(root, before, nil, false)
	})
	if !p.isClosed(name) {
		if root = opened(root, cmp.Or(idle.Root, seed.Root)); root == nil || !isChanged {
			return nil, false, nil
		}
	}
	file.Format, file.MaxPlaces = format, roomFor(read.Places)
	if format == "png" {
		file.Size = read.Root.Children[0].Value
	}
	if err := p.applyFreedoms(name, file, root, isChanged); err != nil {
		return nil, false, err
	}
	p.noteReading(name, format, root, read, idle)
	p.noteStamps(name, file, root)
	p.noteConversion(name, end)
	file.Documents = []string{p.add(encode(root))}
	return file, isChanged, nil
}

func (p *planner) markedRoot(name string, end, idle, seed *document.Node) *place {
	if name == snapshot.DconfDatabase {
		// Without a database, every key has its default.
		idle, seed = cmp.Or(idle, document.OfDconf(nil)), cmp.Or(seed, document.OfDconf(nil))
	}
	root := mark(end, idle, seed)
	for _, child := range root.children {
		if digest, _, _ := strings.Cut(child.Value, " "); child.Type == document.Picture && p.requires("pixels") {
			child.Node = &document.Node{Kind: child.Kind, Name: child.Name, Type: child.Type, Value: digest}
		}
	}
	return root
}

// opaqueFile handles a changed file that has no reader, or that its reader refuses for the given reason.
func (p *planner) opaqueFile(name string, file *File, end *Home, reason error) (*File, bool, error) {
	if !p.isClosed(name) && !sameFile(p.idle, p.Seed, name) {
		p.ignore("%s may hold anything: it changes in the idle state too, and has no format that can be read.", name)
		return nil, false, nil
	} else if sameFile(p.idle, end, name) || sameFile(p.Seed, end, name) {
		return file, false, nil
	}
	if reason != nil {
		p.find(finding.SolutionUnreadable, "The solution's %s cannot be read, as %v. Only a file with the very same bytes would pass; use a smaller or sound one.", name, reason)
	} else {
		p.find(finding.ComparedByBytes, "%s has no format or encoding that can be read, so the agent's file must have the very same bytes. "+
			"If those vary, add %s and grade it with check.python.", name, check.Freedom{Kind: check.FreeFiles, Glob: name}.Starlark())
	}
	return file, true, nil
}

func (p *planner) applyFreedoms(name string, file *File, root *place, isChanged bool) (err error) {
	for i, f := range p.Check.Free {
		applies := f.File == "" && isChanged || f.File != "" && compiled(globPattern(f.File)).MatchString(name)
		isUsed := false
		switch {
		case !applies || f.Kind == check.FreeFiles:
		case f.Kind == check.FreeOrder:
			if isUsed, err = unorder(root, p.rules[i], f.SortedBy); err != nil {
				return err
			}
		default:
			file.Rules, isUsed = append(file.Rules, p.rules[i]), p.rules[i].reaches(root)
		}
		p.isUsed[i] = p.isUsed[i] || isUsed
	}
	return nil
}
