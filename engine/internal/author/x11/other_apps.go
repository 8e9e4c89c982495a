package x11

import (
	"maps"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
)

// noteOrdinary keeps the ordinary windows that belong to this Desktop, whichever program has them.
// On the user's own display, those are the windows of the processes that the Desktop started.
func (d *Desktop) noteOrdinary(windows []window) {
	if d.ordinary == nil {
		d.ordinary = map[xproto.Window]window{}
	}
	for _, w := range windows {
		owner, isAlive := d.family.table[w.pid]
		isOurs := d.Authority != "" || isAlive && !d.app.Sandboxed && d.family.roles[owner.processID] != roleNone
		if isOurs && w.inTaskbar && w.class != "" && (w.kind == "" || w.kind == "normal") {
			// The last sample counts, since a window may have another class while it loads a document.
			d.ordinary[w.id] = w
		}
	}
}

// OtherClasses lists the window classes of the applications that were seen beside the one with the main class.
func (d *Desktop) OtherClasses(main string) []string {
	classes := map[string]bool{}
	for _, w := range d.ordinary {
		if !strings.EqualFold(w.class, main) && !d.hasClass(w) {
			classes[w.class] = true
		}
	}
	return slices.Sorted(maps.Keys(classes))
}
