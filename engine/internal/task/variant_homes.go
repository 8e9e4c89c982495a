package task

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/agentpack/rules_agentpack/engine/internal/format/database"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/task/fill"
)

// model is a family's task, proved with its saved values, and with each of its files read for the parameters.
// Goroutines share it, so they use only the lists of its states, and never what those have read.
type model struct {
	*family
	proof *proof
	files map[*state][]modelFile
	// templates has each distinct file once, by its path and sum.
	templates map[[2]string]*fill.Template
}

// modelFile is a file of one of the model's states. Its source knows its sum.
type modelFile struct {
	tree.Entry
	varies   bool // varies is unset for the application's own files, in which a 36 is no quantity.
	template *fill.Template
}

func newModel(p *proof) (*model, error) {
	m := &model{family: p.task.family, proof: p, files: map[*state][]modelFile{}, templates: map[[2]string]*fill.Template{}}
	states := []*state{p.seed, p.end, p.end.earlier}
	for _, e := range p.examples {
		states = append(states, e.state, e.earlier)
	}
	for _, s := range states {
		if s != nil && m.files[s] == nil {
			if err := m.compile(s); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}

// varies reports whether a path is the user's, or a part of the task.
func (m *model) varies(path string) bool {
	p := m.proof
	path = strings.TrimSuffix(path, database.WALSuffix)
	isWritten := slices.Contains(p.seed.changed, path) || p.report.EndCheckpoint == nil && slices.Contains(p.end.changed, path)
	isNamed := slices.ContainsFunc(p.task.Checks, func(c check.Check) bool { return c.File == path })
	return !match.IsHidden(path) || isWritten || isNamed || slices.Contains(p.report.Changed, path) || slices.Contains(p.report.Changed, path+"/")
}

// fileOf is the zero value if a state has no file there.
func (m *model) fileOf(s *state, path string) modelFile {
	at, has := slices.BinarySearchFunc(m.files[s], path, func(file modelFile, path string) int { return strings.Compare(file.Path, path) })
	if !has {
		return modelFile{}
	}
	return m.files[s][at]
}

func (m *model) compile(s *state) error {
	for _, entry := range s.Files.Entries() {
		if _, differs := slices.BinarySearch(s.changed, entry.Path); s.seed == m.proof.seed && !differs {
			m.files[s] = append(m.files[s], m.fileOf(s.seed, entry.Path))
			continue
		}
		file, err := m.compileFile(s, entry)
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Origin, err)
		}
		m.files[s] = append(m.files[s], file)
	}
	return nil
}

func (m *model) compileFile(s *state, entry tree.Entry) (modelFile, error) {
	sum, err := entry.Source.Sum()
	entry.Source = entry.Source.WithSum(sum)
	file := modelFile{Entry: entry, varies: m.varies(entry.Path)}
	if err != nil || !file.varies {
		return file, err
	}
	if owner, isLog := strings.CutSuffix(entry.Path, database.WALSuffix); isLog && m.fileOf(s, owner).template != nil {
		// The database of a variant has taken its log in.
		file.template = &fill.Template{Fill: func(fill.Values) ([]byte, error) { return nil, nil }}
		return file, nil
	}
	log, _ := s.Files.Get(entry.Path + database.WALSuffix)
	wal, err := log.Source.Read(document.MaxFileBytes)
	if err != nil {
		return file, err
	}
	key := [2]string{entry.Path, sum.Hex() + tree.SumOf(wal).Hex()}
	if _, isKnown := m.templates[key]; !isKnown {
		data, err := entry.Source.Read(document.MaxFileBytes)
		if errors.Is(err, tree.ErrTooLarge) {
			return file, nil // The file is too large to be a document.
		} else if err != nil {
			return file, err
		}
		if m.templates[key], err = m.Compile(entry.Path, data, wal); err != nil {
			return file, err
		}
	}
	file.template = m.templates[key]
	return file, nil
}

// filling makes the states of one variant.
type filling struct {
	*model
	values  fill.Values
	sources map[*fill.Template]tree.Source
}

func (m *model) filling(values fill.Values) *filling {
	return &filling{m, values, map[*fill.Template]tree.Source{}}
}

// maxNameBytes is what Linux allows one part of a path.
const maxNameBytes = 255

func (f *filling) path(saved string) (string, error) {
	filled := f.Text(saved, f.values)
	if filled == saved || !f.varies(saved) {
		return saved, nil
	}
	parts := strings.Split(filled, "/")
	isTooLong := slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxNameBytes })
	if tree.CheckPath(filled) != nil || len(parts) != strings.Count(saved, "/")+1 || isTooLong || match.IsHidden(filled) != match.IsHidden(saved) {
		return "", fmt.Errorf("~/%s would become %q, which is no such name; change the row", saved, filled)
	} else if !tree.WithinAny(filled, f.proof.env.Owned) {
		return "", fmt.Errorf("~/%s would become ~/%s, outside the app's paths %q; own the folder that holds it", saved, filled, f.proof.env.Owned)
	}
	return filled, nil
}

func (f *filling) paths(saved []string) (filled []string, err error) {
	for _, one := range saved {
		path, err := f.path(one)
		if err != nil {
			return nil, err
		}
		filled = append(filled, path)
	}
	return filled, nil
}

func (f *filling) file(saved modelFile) (file tree.Entry, err error) {
	file = saved.Entry
	if file.Path, err = f.path(saved.Path); err != nil || saved.template == nil {
		return file, err
	}
	if _, isKnown := f.sources[saved.template]; !isKnown {
		if f.sources[saved.template], err = filledOnDemand(saved.template, f.values); err != nil {
			return file, fmt.Errorf("%s: %w", saved.Origin, err)
		}
	}
	file.Source = f.sources[saved.template]
	return file, nil
}

// filledOnDemand keeps a large file only until the next collection, and fills it again when it is read after that.
// The files of thousands of variants would not fit in memory.
func filledOnDemand(template *fill.Template, values fill.Values) (tree.Source, error) {
	const smallBytes = 2 << 10
	first, err := template.Fill(values)
	sum := tree.SumOf(first)
	if err != nil || len(first) <= smallBytes {
		return tree.Bytes(first).WithSum(sum), err
	}
	var mutex sync.Mutex
	kept := weak.Make(&first)
	write := func(w io.Writer) error {
		mutex.Lock()
		data := kept.Value()
		var err error
		if data == nil {
			data = new([]byte)
			if *data, err = template.Fill(values); err == nil {
				kept = weak.Make(data)
			}
		}
		mutex.Unlock()
		_, writeErr := w.Write(*data)
		return cmp.Or(err, writeErr)
	}
	return tree.Remote(int64(len(first)), write, func() (tree.Sum, error) { return sum, nil }).WithSum(sum), nil
}

var variantEscapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, `"`, `\"`, "\n", `\n`)

// state is a state of the model with the variant's values, laid over seed, which may be nil.
// What the state changes has the values of another filling, which is usually f itself.
func (f *filling) state(saved, seed *state, changes *filling) (*state, error) {
	home := saved.Home.Home
	home.Files = tree.NewPlan(len(f.files[saved]))
	for _, file := range f.files[saved] {
		by := f
		if _, differs := slices.BinarySearch(saved.changed, file.Path); differs {
			by = changes
		}
		filled, err := by.file(file)
		if err == nil {
			err = home.Files.Add(filled.Path, filled.Source, filled.Origin)
		}
		if err != nil {
			return nil, err
		}
	}
	changed, err := changes.paths(saved.changed)
	if err != nil {
		return nil, err
	}
	if home.Folders, err = changes.paths(saved.Folders); err != nil {
		return nil, err
	}
	if home.Dconf, err = changes.keys(saved); err != nil {
		return nil, err
	}
	if home.Modes, home.Links, err = changes.modesAndLinks(saved); err != nil {
		return nil, err
	}
	s := stateOf(saved.name, home)
	s.resetKeys = saved.resetKeys
	if seed != nil {
		s.seed, s.Seed = seed, seed.Home
		s.changed = slices.Sorted(slices.Values(changed))
	}
	if saved.earlier != nil {
		if s.earlier, err = f.state(saved.earlier, nil, f); err != nil {
			return nil, err
		}
		s.Earlier = s.earlier.Home
	}
	return s, nil
}

// keys fills the dconf keys that differ from the seed's.
func (f *filling) keys(saved *state) (map[string]string, error) {
	own := saved.changedKeys(f.proof.seed)
	if len(own) == 0 {
		return saved.Dconf, nil
	}
	keys := maps.Clone(saved.Dconf)
	for _, key := range slices.Sorted(maps.Keys(own)) {
		keys[key] = f.Escaped(own[key], f.values, variantEscapes.Replace)
		if err := dconf.CheckValue(keys[key]); err != nil {
			return nil, fmt.Errorf("the dconf key %s: %w", key, err)
		}
	}
	return keys, nil
}

// start is the variant's seed. Where a parameter is in the application's seed, the variant gets a start of its own.
func (f *filling) start(appSeed *state) (*state, error) {
	saved := f.proof.seed
	s, err := f.state(saved, appSeed, f)
	if err != nil {
		return nil, err
	}
	s.changed = append(s.changed, saved.changed...)
	for _, file := range f.files[saved] {
		// This has succeeded just now, and the sums are known.
		filled, _ := f.file(file)
		if isSame, _ := tree.SameContent(filled.Source, file.Source); !isSame || filled.Path != file.Path {
			s.changed = append(s.changed, file.Path, filled.Path)
		}
	}
	slices.Sort(s.changed)
	s.changed = slices.Compact(s.changed)
	return s, nil
}
