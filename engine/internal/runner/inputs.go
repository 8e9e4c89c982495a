package runner

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// filesPerJob is how many inputs make another goroutine worth starting.
const filesPerJob = 128

// A builder reads an input several times: to screen it, to prove a task and to copy it. So the
// first inputs of an action stay in memory once they have been hashed, if they are small.
const (
	maxKeptInputs    = 64
	maxKeptFileBytes = 64 << 10
)

// observeInputs returns the stat and sum of every file that the request reads, those
// in folders too, and tells the request their sums.
func (b *builder) observeInputs(request *action.Request, paths []string, earlier []cache.Input) ([]cache.Input, error) {
	known := knownInputs{list: earlier}
	declared := inputsOf(request)
	inputs := make([]cache.Input, len(declared))
	errs := make([]error, len(declared))
	known.expect(paths)
	b.eachInput(len(declared), func(i int) {
		var content []byte
		inputs[i], content, errs[i] = observeAndKeep(paths[i], declared[i].Path, known.find(i, paths[i]), i < maxKeptInputs)
		declared[i].SetSum(&inputs[i].Sum, content)
	})
	for i, input := range declared {
		mode := fs.FileMode(inputs[i].Stat.Mode)
		switch {
		case errors.Is(errs[i], fs.ErrNotExist):
			return nil, fmt.Errorf("the input %s does not exist; create it, or mend the BUILD file", paths[i])
		case errs[i] != nil:
			return nil, errs[i]
		case mode.IsRegular():
			continue
		case !mode.IsDir():
			return nil, fmt.Errorf("the input %s is not a regular file or a folder; leave it out", paths[i])
		}
		input.SetSum(nil, nil)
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
	list   []cache.Input
	byPath map[string]*cache.Input
}

// expect makes find safe for concurrent calls about these paths.
func (k *knownInputs) expect(paths []string) {
	for i, path := range paths {
		if k.find(i, path); k.byPath != nil {
			return
		}
	}
}

func (k *knownInputs) find(index int, path string) *cache.Input {
	if index < len(k.list) && k.list[index].Path == path {
		return &k.list[index]
	}
	if k.byPath == nil {
		k.byPath = make(map[string]*cache.Input, len(k.list))
		for i := range k.list {
			k.byPath[k.list[i].Path] = &k.list[i]
		}
	}
	return k.byPath[path]
}

// firstEdit names an input that was touched since observeInputs saw it.
func (b *builder) firstEdit(inputs []cache.Input) (path string, edited bool) {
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

func (b *builder) eachInput(n int, work func(int)) {
	parallel.Each(n, min(b.Jobs, 1+n/filesPerJob), work)
}

// locate is where an input is on disk: a dry run leaves outputs staged.
func (b *builder) locate(path string) string {
	if b.DryRun {
		for output := path; output != "."; output = filepath.Dir(output) {
			if staged, ok := b.unpublished.Load(OnDisk(b.Root, output)); ok {
				return staged.(string) + path[len(output):]
			}
		}
	}
	return OnDisk(b.Root, path)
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
func actionKey(engine, arguments tree.Sum, inputs []cache.Input) tree.Sum {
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
