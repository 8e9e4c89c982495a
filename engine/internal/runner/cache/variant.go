package cache

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Most of a small bundle's bytes are code that other bundles have too, whole or
// but for one passage. Such a file is stored as a variant of the first file of
// its name, its model, which becomes a blob. Plain blobs would slow a cold build
// of a monorepo, since each task has a verifier of its own.
const (
	minSharedBytes = 2 << 10
	maxModelBytes  = 256 << 10 // A verifier with the readers of office documents has about 100 KiB.
	maxModels      = 256
)

// variant is a file as the start of a model, some bytes of its own, and the model's end.
type variant struct {
	model      tree.Item
	start, end int
	own        []byte
}

// models holds the first small file of each name that this process stored.
type models struct {
	mutex  sync.Mutex
	byName map[string]File
}

// match returns the model of a folder's small file, if that is in memory and they have enough in common.
func (m *models) match(file File) (model File, v variant, found bool) {
	content, _ := file.Content.Memory()
	if file.Path == "" || len(content) < minSharedBytes || len(content) > maxModelBytes {
		return model, v, false
	}
	m.mutex.Lock()
	model, found = m.byName[path.Base(file.Path)]
	if !found && len(m.byName) < maxModels {
		if m.byName == nil {
			m.byName = map[string]File{}
		}
		m.byName[path.Base(file.Path)] = file
	}
	m.mutex.Unlock()

	shared, _ := model.Content.Memory()
	v = variant{model: model.Item, start: commonStart(shared, content)}
	v.end = commonEnd(shared[v.start:], content[v.start:])
	v.own = content[v.start : len(content)-v.end]
	return model, v, v.start+v.end >= minSharedBytes
}

// stride is how much is compared at once; the rest of a stride is not worth finding.
const stride = 64

func commonStart(a, b []byte) (n int) {
	for n+stride <= min(len(a), len(b)) && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	return n
}

func commonEnd(a, b []byte) (n int) {
	for n+stride <= min(len(a), len(b)) && bytes.Equal(a[len(a)-n-stride:len(a)-n], b[len(b)-n-stride:len(b)-n]) {
		n += stride
	}
	return n
}

func (v variant) encode(e *encoder) {
	e.sum(v.model.Sum)
	e.int(v.model.Size)
	e.count(v.start)
	e.count(v.end)
	e.bytes(v.own)
}

func decodeVariant(d *decoder) variant {
	return variant{model: tree.Item{Sum: d.sum(), Size: d.int()}, start: int(d.int()), end: int(d.int()), own: d.bytes()}
}

func (v variant) content(model tree.Source) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		shared, err := model.Read(maxModelBytes)
		if err != nil {
			return err
		}
		if min(v.start, v.end) < 0 || max(v.start, v.end) > len(shared) {
			return errors.New("a blob of the cache is too short")
		}
		_, err = w.Write(slices.Concat(shared[:v.start], v.own, shared[len(shared)-v.end:]))
		return err
	})
}
