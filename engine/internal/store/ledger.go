package store

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/tree"
)

// ledgerPages keeps a build of one target from reading, and rewriting, the stamps of all.
const ledgerPages = 64

// Ledger holds the stamps of one workspace, by output path, in a few records:
// a file for each stamp would cost more than the rest of a small action's
// caching. Only the build that has the workspace may save it.
type Ledger struct {
	store     *Store
	workspace string
	pages     [ledgerPages]page
}

type page struct {
	mutex   sync.Mutex
	name    tree.Sum
	stamps  map[string][]byte // encoded; nil until the page is read
	changed bool
}

// Ledger opens the ledger of the workspace with this root. Pages are read when they are needed.
func (s *Store) Ledger(workspace string) *Ledger { return &Ledger{store: s, workspace: workspace} }

// lock returns the page of an output, read and locked.
func (l *Ledger) lock(output string) *page {
	number := tree.SumOf([]byte(output))[0] % ledgerPages
	p := &l.pages[number]
	p.mutex.Lock()
	if p.stamps == nil {
		p.name = tree.SumOf(fmt.Appendf(nil, "ledger\x00%s\x00%d", l.workspace, number))
		p.stamps = decodePage(readRecord(l.store.path(stampArea, p.name), p.name))
	}
	return p
}

// decodePage gives an empty page for a missing or damaged one.
func decodePage(d *decoder) map[string][]byte {
	stamps := map[string][]byte{}
	for d != nil && !d.failed && !d.whole() {
		output := d.string()
		stamps[output] = d.bytes()
	}
	return stamps
}

// Stamp returns the stamp of an output, or nil.
func (l *Ledger) Stamp(output string) *Stamp {
	p := l.lock(output)
	encoded := p.stamps[output]
	p.mutex.Unlock()
	return decodeStamp(&decoder{data: encoded})
}

// Put sets the stamp of an output. It is stored by Save.
func (l *Ledger) Put(output string, stamp *Stamp) {
	e := &encoder{data: make([]byte, 0, stamp.roughSize())}
	stamp.encode(e)
	p := l.lock(output)
	defer p.mutex.Unlock()
	p.stamps[output], p.changed = e.data, true
}

// Save stores the pages that changed. Call it when all puts are done.
func (l *Ledger) Save() error {
	var failure error
	for i := range l.pages {
		if p := &l.pages[i]; p.changed {
			size := 0
			for output, encoded := range p.stamps {
				size += len(output) + len(encoded) + 2*binary.MaxVarintLen64
			}
			e := newEncoder(p.name, size)
			for output, encoded := range p.stamps {
				e.string(output)
				e.bytes(encoded)
			}
			failure = cmp.Or(failure, l.store.put(l.store.path(stampArea, p.name), e.sealed()))
		}
	}
	return failure
}
