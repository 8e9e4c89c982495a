package finding

import (
	"slices"
	"strings"
)

// Held returns a list with l's policy and label, which keeps its findings until Take moves them.
// Work that runs in parallel can so be reported in a fixed order.
func (l *List) Held() *List { return &List{policy: l.policy, label: l.label} }

// Take moves the findings of a held list to l. If reported is not nil, it leaves out
// the kinds that are named there, and then adds the names of those that it took.
func (l *List) Take(held *List, reported map[string]bool) {
	root := l.root()
	root.mutex.Lock()
	defer root.mutex.Unlock()
	var names []string
	take := func(into *[]string, messages []string) {
		for _, message := range messages {
			name := message[strings.LastIndexByte(message, '['):]
			if !reported[name] && !slices.Contains(*into, message) {
				*into = append(*into, message)
				names = append(names, name)
			}
		}
	}
	take(&root.warnings, held.warnings)
	take(&root.failures, held.failures)
	for _, fault := range held.faults {
		root.addFault(fault)
	}
	for _, name := range names {
		if reported != nil {
			reported[name] = true
		}
	}
}
