package build

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/store"
	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

// An edit within the same tick of the file system's clock leaves a file's times
// as they were, so a file this young is hashed again the next time.
const (
	fineClockTick   = 50 * time.Millisecond
	coarseClockTick = 2500 * time.Millisecond // where times are whole seconds
)

// isSettled reports whether any edit after the given moment changes the stat.
func isSettled(stat store.Stat, moment time.Time) bool {
	tick := fineClockTick
	if stat.Changed%int64(time.Second) == 0 {
		tick = coarseClockTick
	}
	return moment.Sub(time.Unix(0, stat.Changed)) > tick
}

// filesPerJob is how many inputs make another goroutine worth starting.
const filesPerJob = 128

// observe returns the file's current state, and reads it unless known, an
// earlier observation, still holds. A folder's content is its listing.
func observe(path, onDisk string, known *store.Input) (store.Input, error) {
	input := store.Input{Path: path}
	var err error
	if input.Stat, err = statOf(onDisk, true); err != nil || fs.FileMode(input.Stat.Mode)&fs.ModeIrregular != 0 {
		return input, err
	}
	if known != nil && known.Settled && known.Stat == input.Stat {
		input.Sum, input.Settled = known.Sum, true
		return input, nil
	}
	input.Settled = isSettled(input.Stat, time.Now())
	if isFolder(input) {
		input.Sum, err = sumOfListing(onDisk)
	} else {
		input.Sum, err = tree.File(onDisk).Sum()
	}
	return input, err
}

func isFolder(input store.Input) bool { return fs.FileMode(input.Stat.Mode).IsDir() }

// sumOfListing covers the name and the kind of everything in a folder.
func sumOfListing(dir string) (tree.Sum, error) {
	children, err := os.ReadDir(dir)
	lines := make([]string, 0, 2*len(children))
	for _, child := range children {
		lines = append(lines, child.Name(), child.Type().String())
	}
	return sumOfLines(lines...), err
}

// observeInputs returns the state of every file that the request reads, those
// in folders too, and tells the request their sums.
func (b *builder) observeInputs(request *action.Request, paths []string, earlier []store.Input) ([]store.Input, error) {
	known := knownInputs{list: earlier}
	declared := inputsOf(request)
	inputs := make([]store.Input, len(declared))
	errs := make([]error, len(declared))
	known.expect(paths)
	b.eachInput(len(declared), func(i int) {
		inputs[i], errs[i] = observe(paths[i], declared[i].Path, known.find(i, paths[i]))
	})
	for i, input := range declared {
		mode := fs.FileMode(inputs[i].Stat.Mode)
		switch {
		case errors.Is(errs[i], fs.ErrNotExist):
			return nil, fmt.Errorf("the input %s does not exist; create it, or mend the BUILD file", paths[i])
		case errs[i] != nil:
			return nil, errs[i]
		case mode.IsRegular():
			input.Sum = &inputs[i].Sum
			continue
		case !mode.IsDir():
			return nil, fmt.Errorf("the input %s is not a regular file or a folder; leave it out", paths[i])
		}
		input.Sum = nil
		// Each folder is observed before it is listed, so that no addition falls between the two.
		var memberErr error
		_, err := tree.ReadFolderExcept(input.Path, func(name string, _ bool) bool {
			path := paths[i] + "/" + name
			member, err := observe(path, filepath.Join(input.Path, name), known.find(len(inputs), path))
			inputs, memberErr = append(inputs, member), cmp.Or(memberErr, err)
			return false
		})
		if err := cmp.Or(err, memberErr); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func inputsOf(request *action.Request) []*action.Input {
	var inputs []*action.Input
	for _, set := range request.Sets {
		for i := range set.Inputs {
			inputs = append(inputs, &set.Inputs[i])
		}
	}
	return inputs
}

// knownInputs finds earlier observations. They are mostly at the same index.
type knownInputs struct {
	list   []store.Input
	byPath map[string]*store.Input
}

// expect makes find safe for concurrent calls about these paths.
func (k *knownInputs) expect(paths []string) {
	for i, path := range paths {
		if k.find(i, path); k.byPath != nil {
			return
		}
	}
}

func (k *knownInputs) find(index int, path string) *store.Input {
	if index < len(k.list) && k.list[index].Path == path {
		return &k.list[index]
	}
	if k.byPath == nil {
		k.byPath = make(map[string]*store.Input, len(k.list))
		for i := range k.list {
			k.byPath[k.list[i].Path] = &k.list[i]
		}
	}
	return k.byPath[path]
}

// firstEdit names an input that was touched since observeInputs saw it.
func (b *builder) firstEdit(inputs []store.Input) (path string, edited bool) {
	var first atomic.Pointer[string]
	b.eachInput(len(inputs), func(i int) {
		input := &inputs[i]
		now, err := observe(input.Path, b.locate(input.Path), input)
		if err != nil || now.Stat != input.Stat || now.Sum != input.Sum {
			first.CompareAndSwap(nil, &input.Path)
			return
		}
		input.Settled = now.Settled
	})
	if found := first.Load(); found != nil {
		return *found, true
	}
	return "", false
}

func (b *builder) eachInput(n int, work func(int)) { inParallel(n, min(b.Jobs, 1+n/filesPerJob), work) }

// locate is where an input is on disk: a dry run leaves outputs staged.
func (b *builder) locate(path string) string {
	if !b.DryRun {
		return path
	}
	for output := path; output != "."; output = filepath.Dir(output) {
		if staged, ok := b.unpublished.Load(filepath.FromSlash(output)); ok {
			return staged.(string) + path[len(output):]
		}
	}
	return path
}

func sumOfLines(lines ...string) tree.Sum {
	hash := sha256.New()
	var buffer []byte
	for _, line := range lines {
		buffer = append(append(buffer[:0], line...), 0)
		hash.Write(buffer)
	}
	return tree.Sum(hash.Sum(nil))
}

// actionKey covers all that can shape a result, and nothing of the checkout's location.
func actionKey(engine, arguments tree.Sum, inputs []store.Input) tree.Sum {
	hash := sha256.New()
	hash.Write(engine[:])
	hash.Write(arguments[:])
	var buffer []byte
	for _, input := range inputs {
		buffer = append(append(append(buffer[:0], input.Path...), 0), input.Sum[:]...)
		hash.Write(buffer)
	}
	return tree.Sum(hash.Sum(nil))
}

// identifyEngine hashes the running program, or recalls its hash.
func (b *builder) identifyEngine() (tree.Sum, error) {
	path, err := os.Executable()
	if err != nil {
		return tree.Sum{}, err
	}
	onDisk := path
	if runtime.GOOS == "linux" {
		onDisk = "/proc/self/exe" // still this program when an upgrade has replaced the file
	}
	name := sumOfLines("engine", path)
	var known *store.Input
	if stamp := b.Store.Stamp(name); stamp != nil && len(stamp.Inputs) == 1 {
		known = &stamp.Inputs[0]
	}
	engine, err := observe(path, onDisk, known)
	if err == nil && (known == nil || *known != engine) {
		b.remember(func() error { return b.Store.PutStamp(name, &store.Stamp{Inputs: []store.Input{engine}}) })
	}
	return engine.Sum, err
}
