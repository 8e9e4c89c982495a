package match

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Account says what an expectation asks for and what it leaves out, so that nothing is assumed in silence.
type Account struct {
	// Changed lists the files and folders that the task's own solution changes in meaning.
	Changed []string
	// Ignored has a sentence for each thing that may vary.
	Ignored  []string
	Findings []Finding
}

// Finding is a warning or a refusal.
type Finding struct {
	Kind    *finding.Kind
	Message string
}

func (a *Account) ignore(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(a.Ignored, sentence) {
		a.Ignored = append(a.Ignored, sentence)
	}
}

func (a *Account) find(kind *finding.Kind, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{kind, fmt.Sprintf(format, args...)})
}

func (p *planner) noteVolatile(name string, root *place) {
	if p.Idle == nil {
		return
	}
	var volatile []string
	root.walk(nil, false, func(child *place, at *address, _ bool) {
		if child.marked().Volatile {
			volatile = append(volatile, at.String())
		}
	})
	if p.ignore("What a save with no edit changes in %s may be as in the seed or as in the solution.", name); volatile != nil {
		p.ignore("In %s, %s may hold anything: the seed, the idle state and the solution all differ there.", name, text.List(volatile))
	}
}

func (p *planner) noteReading(name, format string, root *place, read, before *document.Document) {
	p.ignore("%s is read as %s. Unless `require` says otherwise, that leaves out %s.", name, format, document.Formats[format].Ignores)
	for _, remark := range read.Remarks {
		p.ignore("In %s, %s.", name, remark)
	}
	var hasNewLook bool
	var uncomputed []string
	root.walk(nil, false, func(child *place, at *address, isNew bool) {
		hasNewLook = hasNewLook || child.Format != "" && (isNew || child.marked().Fresh != nil)
		if child.Formula != "" && child.Value == "" && (isNew || child.marked().Changed) {
			uncomputed = append(uncomputed, at.String())
		}
	})
	if hasNewLook && !p.requires("formatting") {
		p.ignore("New content in %s may have any formatting. To grade that, require \"formatting\".", name)
	}
	if uncomputed != nil {
		p.ignore("In %s, the solution has no result for %s, so only that very formula passes.", name, text.List(uncomputed))
	}
	unread := slices.DeleteFunc(slices.Sorted(maps.Keys(read.Unread)), func(member string) bool {
		sum, wasThere := before.Unread[member]
		return wasThere && sum == read.Unread[member]
	})
	if len(unread) > 0 {
		p.ignore("The solution changes parts of %s that are not read: %s.", name, text.List(unread))
	}
}

// noteConversion warns that a first save by another program would count as the task.
func (p *planner) noteConversion(name string, end *Home) {
	if p.Idle != nil || !p.Seed.has(name) {
		return
	}
	// Both files have been read by now, so reading them again does not fail.
	before, _ := p.Seed.content(name)
	after, _ := end.content(name)
	if was, is := document.WriterOf(before), document.WriterOf(after); was != is && is != "" {
		p.find(finding.IdleMissing, "%s was saved by %s in the seed and by %s in the solution, so what that conversion changes counts as the task, "+
			"and a save with no edit might score. Add an `idle` case, or save the seed with %[3]s.", name, cmp.Or(was, "another program"), is)
	}
}
