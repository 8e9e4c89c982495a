package match

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// untouchedFile is a file that a task leaves alone. All tasks of an environment share it.
type untouchedFile struct {
	*version // version is nil if the bytes are compared.
	problem  error
}

// untouchedFile reads a document, so that saving it again is no change.
func (h *Home) untouchedFile(name string, require []string) untouchedFile {
	if h.Seed != nil && sameFile(h, h.Seed, name) {
		return h.Seed.untouchedFile(name, require)
	}
	key := name + "\n" + strings.Join(require, "\n")
	if known, ok := h.untouched[key]; ok {
		return known
	}
	var u untouchedFile
	data, err := h.content(name)
	if formats := document.Detect(name, data, require); err != nil || len(formats) == 0 || document.Formats[formats[0]].KeepsBytes {
		u.problem = err
	} else if format, read, err := h.detect(name, document.Options{Require: require}); err != nil {
		u.problem = err
	} else {
		u.version = &version{Format: format, MaxPlaces: roomFor(read.Places), Defaults: read.Defaults, root: unmarked(read.Without(read.Defaults).Root)}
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
func (p *planner) accept(file *expectedFile, name string, home *Home) error {
	sum, err := home.sum(name)
	if err != nil || !home.has(name) || slices.Contains(file.sums, sum) {
		return err
	}
	file.sums = append(file.sums, sum)
	file.versions = append(file.versions, func() (*version, error) {
		p.lateReads.Lock()
		defer p.lateReads.Unlock()
		u := home.untouchedFile(name, p.require)
		if isFault(u.problem) {
			return nil, u.problem
		}
		return u.version, nil
	})
	if p.isGrading {
		return nil
	}
	if u := home.untouchedFile(name, p.require); u.problem != nil {
		p.ignore("%s must keep its very bytes, as %v.", name, u.problem)
	} else if u.version != nil {
		p.keep(name, home)
	}
	return nil
}

// hasOwnFreedom reports whether a freedom names a file in `file`.
func (p *planner) hasOwnFreedom(name string) bool {
	return slices.ContainsFunc(p.Check.Free, func(f check.Freedom) bool { return f.File != "" && compiled(globPattern(f.File)).MatchString(name) })
}

// file says what one file must hold, or is nil if it may hold anything.
func (p *planner) file(name string, end *Home) (file *expectedFile, isChanged bool, err error) {
	switch {
	case !end.has(name) && !p.Seed.has(name):
		p.freeFiles = append(p.freeFiles, globPattern(name))
		p.ignore("%s may appear, as it does in the idle state.", name)
		return nil, false, nil
	case !end.has(name) && p.idle.has(name):
		return &expectedFile{presence: Absent}, true, nil
	case !end.has(name) || sameFile(end, p.Seed, name) && !p.hasOwnFreedom(name):
		file = &expectedFile{presence: Required}
	case !p.idle.has(name) && !p.hasOwnFreedom(name) && p.isCopy(name, end):
		file = &expectedFile{presence: Required}
		return file, true, p.accept(file, name, end)
	default:
		if file, isChanged, err = p.editedFile(name, end); err != nil || isChanged || !p.isClosed(name) {
			return file, isChanged, err
		}
	}
	if !p.Seed.has(name) || !p.idle.has(name) {
		file.presence = Optional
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

// editedFile is a document of a solution, with its marks. A large one is cached in this form.
type editedFile struct {
	version
	Rules     []rule `json:"rules,omitempty"`
	IsChanged bool   `json:"changed"`
	Tree      string `json:"tree"` // Tree is the key of the root among the contents.
	// HasSignals is set if the tree has pictures or sounds, of which the cache holds only the digests.
	HasSignals bool `json:"signals,omitempty"`
}

func (p *planner) editedFile(name string, end *Home) (*expectedFile, bool, error) {
	sum, err := end.sum(name)
	if err != nil {
		return nil, false, err
	}
	file := &expectedFile{presence: Required}
	if !end.holdsEarlierWork(name) && name != snapshot.DconfDatabase {
		file.sums = []string{sum}
	}
	cacheKey := strconv.Itoa(len(p.outcomes)) + "/" + name
	if edited := p.cached[cacheKey]; edited != nil {
		root, err := unpackTree(p.trees[edited.Tree])
		if edited.root = root; err == nil && edited.HasSignals {
			edited.decode = p.decodeWhenNeeded(root, end, name, edited.Format)
		}
		return edited.asVersionOf(file), edited.IsChanged, err
	}
	format, read, err := end.detect(name, document.Options{Require: p.require})
	if isFault(err) {
		return nil, false, err
	} else if format == "" {
		return p.opaqueFile(name, file, end, err)
	}
	p.keep(name, append([]*Home{end, end.Earlier, p.idle, p.Seed}, p.Repeats...)...)
	edited, err := p.markedFile(name, format, read, end)
	if edited == nil {
		return nil, false, err
	}
	if read.Places >= minCachedPlaces && !p.isGrading && !p.IsOneOfMany && edited.noteSignals(read.Root) {
		packed := packTree(edited.root)
		edited.Tree = tree.SumOf([]byte(packed)).Hex()
		p.trees[edited.Tree] = packed
		p.cached[cacheKey] = edited
	}
	return edited.asVersionOf(file), edited.IsChanged, nil
}

func (e *editedFile) asVersionOf(file *expectedFile) *expectedFile {
	file.rules = e.Rules
	file.edited = &e.version
	file.versions = append(file.versions, func() (*version, error) { return &e.version, nil })
	return file
}

// markedFile is nil for a file of the application's own in which the task changes nothing.
func (p *planner) markedFile(name, format string, read *document.Document, end *Home) (*editedFile, error) {
	// A file that did not read the same way before is new as a whole.
	earlier := func(home *Home) (*document.Document, error) {
		if home.has(name) {
			if before, err := home.read(name, format, document.Options{Require: p.require, Like: read.Root}); err == nil || isFault(err) {
				return before, err
			}
		}
		return new(document.Document), nil
	}
	idle, idleErr := earlier(p.idle)
	seed, seedErr := earlier(p.Seed)
	if err := cmp.Or(idleErr, seedErr); err != nil {
		return nil, err
	}
	defaults := sharedDefaults(read, idle, seed)
	read, idle, seed = read.Without(defaults), idle.Without(defaults), seed.Without(defaults)
	root := p.markedRoot(name, read.Root, idle.Root, seed.Root)
	if err := p.learnFromRepeats(name, format, root, end); err != nil {
		return nil, err
	}
	if !p.isClosed(name) {
		root.dropRestless()
	}
	knowsNoise := document.Formats[format].KnowsNoise
	if knowsNoise {
		root.allowIdleKeys(idle.Root, seed.Root)
	}
	p.noteLearned(name, root)
	isChanged := !slices.ContainsFunc([]*document.Node{idle.Root, seed.Root}, func(before *document.Node) bool {
		c := comparison{terms: terms{require: p.require, roots: &roots{expected: root.Node, actual: before}}}
		return before != nil && c.matches(root, before, nil, false)
	})
	if !p.isClosed(name) && !knowsNoise {
		root = opened(root, cmp.Or(idle.Root, seed.Root))
	}
	if !p.isClosed(name) && (root == nil || !isChanged) {
		p.ignore("%s may hold anything: read as %s, the solution's has no change of its own.", name, format)
		return nil, nil
	}
	edited := &editedFile{version: version{Format: format, MaxPlaces: roomFor(read.Places), Defaults: defaults, root: root}, IsChanged: isChanged}
	if root.isTouched() {
		edited.Ordinary = ordinaryLooksOf(cmp.Or(idle.Root, seed.Root))
	}
	if err := p.applyFreedoms(name, edited); err != nil {
		return nil, err
	}
	p.freeNewKeys(name, edited)
	p.noteReading(name, format, root, read, idle)
	p.Edits = append(p.Edits, Edit{File: name, Home: end, HoldsEarlierWork: end.holdsEarlierWork(name), Before: cmp.Or(idle.Root, seed.Root), After: read.Root, root: root, rules: edited.Rules})
	return edited, nil
}

// learnFromRepeats marks what varies in a file of the task's own solution.
func (p *planner) learnFromRepeats(name, format string, root *place, end *Home) error {
	for _, repeat := range p.repeatsOf(end) {
		if !repeat.has(name) {
			continue
		}
		again, err := repeat.read(name, format, document.Options{Require: p.require, Like: root.Node})
		if isFault(err) {
			return err
		} else if err == nil {
			root.learnFrom(again.Root)
		}
	}
	return nil
}

func (p *planner) markedRoot(name string, end, idle, seed *document.Node) *place {
	if name == snapshot.DconfDatabase {
		// Without a database, every key has its default.
		idle, seed = cmp.Or(idle, document.OfDconf(nil)), cmp.Or(seed, document.OfDconf(nil))
	}
	return mark(end, idle, seed)
}

// opaqueFile handles a changed file that has no reader, or that its reader refuses for the given reason.
func (p *planner) opaqueFile(name string, file *expectedFile, end *Home, reason error) (*expectedFile, bool, error) {
	if !p.isClosed(name) && !sameFile(p.idle, p.Seed, name) {
		p.ignore("%s may hold anything: it changes in the idle state too, and has no format that can be read.", name)
		return nil, false, nil
	} else if !p.isClosed(name) && slices.ContainsFunc(p.repeatsOf(end), func(repeat *Home) bool { return !sameFile(repeat, end, name) }) {
		p.ignore("%s may hold anything: it differs when the solution is repeated, and has no format that can be read.", name)
		return nil, false, nil
	} else if sameFile(p.idle, end, name) || sameFile(p.Seed, end, name) {
		return file, false, nil
	}
	problem := Problem{File: name}
	if reason != nil {
		problem.Reason = reason.Error()
	}
	p.Opaque = append(p.Opaque, problem)
	return file, true, nil
}

func (p *planner) applyFreedoms(name string, file *editedFile) (err error) {
	for i, f := range p.Check.Free {
		applies := f.File == "" && file.IsChanged || f.File != "" && compiled(globPattern(f.File)).MatchString(name)
		isUsed := false
		switch {
		case !applies || f.Kind == check.FreeFiles:
		case f.Kind == check.FreeOrder:
			if isUsed, err = unorder(file.root, p.rules[i], f.SortedBy); err != nil {
				return err
			}
		case f.Kind == check.FreeIDs:
			space, err := declaredSpace(f)
			if err != nil {
				return err
			}
			if isUsed = space.unorder(file.root) && space.reachesAllRefs(file.root); isUsed {
				file.IDs = append(file.IDs, space)
			}
		default:
			file.Rules, isUsed = append(file.Rules, p.rules[i]), p.rules[i].reaches(file.root) || isRangeOfSheetIn(file.root, f)
		}
		p.isUsed[i] = p.isUsed[i] || isUsed
	}
	return nil
}
