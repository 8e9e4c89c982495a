package cache

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// ledgerPages keeps a build of one target from reading, and rewriting, the stamps of all.
const ledgerPages = 64

// A larger stamp gets a frame of its own, so that pages are cheap to hold and to rewrite.
const pagedStampBytes = 64 << 10

// Ledger holds the stamps of one workspace, by output path, in a few frames:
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
	stamps  map[string][]byte // encoded, or empty for a large one; nil until the page is read
	changed bool
}

// Ledger opens the ledger of the workspace with this root. Pages are read when they are needed.
func (s *Store) Ledger(workspace string) *Ledger { return &Ledger{store: s, workspace: workspace} }

// recordName names a page by its number, or a large stamp by its output.
func (l *Ledger) recordName(part any) tree.Sum {
	return tree.SumOf(fmt.Appendf(nil, "ledger %q %#v", l.workspace, part))
}

// lock returns the page of an output, read and locked.
func (l *Ledger) lock(output string) *page {
	number := tree.SumOf([]byte(output))[0] % ledgerPages
	p := &l.pages[number]
	p.mutex.Lock()
	if p.stamps == nil {
		p.name = l.recordName(number)
		p.stamps = decodePage(readFrame(l.store.path(stampArea, p.name), p.name))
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
	encoded, listed := p.stamps[output]
	p.mutex.Unlock()
	if listed && len(encoded) == 0 {
		return l.store.Stamp(l.recordName(output))
	}
	return decodeStamp(&decoder{data: encoded})
}

// Put sets the stamp of an output. Only Save makes sure that later builds find it.
func (l *Ledger) Put(output string, stamp *Stamp) (err error) {
	var e encoder
	if size := stamp.roughSize(); size > pagedStampBytes {
		err = l.store.PutStamp(l.recordName(output), stamp)
	} else {
		e.data = make([]byte, 0, size)
		stamp.encode(&e)
	}
	p := l.lock(output)
	defer p.mutex.Unlock()
	p.stamps[output], p.changed = e.data, true
	return err
}

// Save stores the pages that changed. Call it when all puts are done.
func (l *Ledger) Save() error {
	var failure error
	for i := range l.pages {
		if p := &l.pages[i]; p.changed {
			failure = cmp.Or(failure, l.store.put(l.store.path(stampArea, p.name), p.frame()))
		}
	}
	return failure
}

func (p *page) frame() tree.Source {
	size := 0
	for output, encoded := range p.stamps {
		size += len(output) + len(encoded) + 2*binary.MaxVarintLen64
	}
	e := newEncoder(p.name, size)
	for output, encoded := range p.stamps {
		e.string(output)
		e.bytes(encoded)
	}
	return e.sealed()
}
