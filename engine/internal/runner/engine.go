package runner

import (
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

// thisEngine is the hash of the running program, once it is known.
var thisEngine struct {
	once sync.Once
	sum  tree.Sum
	err  error
}

// identifyEngine hashes the running program, or recalls its hash.
func (b *builder) identifyEngine() (tree.Sum, error) {
	thisEngine.once.Do(func() {
		if thisEngine.sum, thisEngine.err = b.observeEngine(); thisEngine.err != nil {
			thisEngine.err = fmt.Errorf("cannot read this program, whose content is part of every cache key: %w", thisEngine.err)
		}
	})
	return thisEngine.sum, thisEngine.err
}

func (b *builder) observeEngine() (tree.Sum, error) {
	path, err := os.Executable()
	if err != nil {
		return tree.Sum{}, err
	}
	onDisk := path
	if runtime.GOOS == "linux" {
		onDisk = "/proc/self/exe" // still this program when an upgrade has replaced the file
	}
	name := sumOfLines("engine", path)
	var known *cache.Input
	if stamp := b.Store.Stamp(name); stamp != nil && len(stamp.Inputs) == 1 {
		known = &stamp.Inputs[0]
	}
	engine, err := observe(path, onDisk, known)
	if err == nil && (known == nil || *known != engine) {
		b.remember(func() error { return b.Store.PutStamp(name, &cache.Stamp{Inputs: []cache.Input{engine}}) })
	}
	return engine.Sum, err
}
