package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// The kinds of Freedom, as the functions of `free` are named.
const (
	FreeAt      = "at"
	FreeValue   = "value"
	FreeOrder   = "order"
	FreeNumbers = "numbers"
	FreeFiles   = "files"
	FreeIDs     = "ids"
)

// Freedom is one way in which a task loosens matches_solution. Its kind decides which fields count.
type Freedom struct {
	Kind    string `json:"kind"`
	Address string `json:"address,omitempty"`
	File    string `json:"file,omitempty"` // File is a glob. It is empty for the files that the task changes.
	Glob    string `json:"glob,omitempty"`

	Matches   string    `json:"matches,omitempty"`
	Between   []float64 `json:"between,omitempty"`
	OneOf     []any     `json:"one_of,omitempty"`
	Colour    string    `json:"colour,omitempty"`
	SortedBy  string    `json:"sorted_by,omitempty"`
	Tolerance float64   `json:"tolerance,omitempty"`
	Refs      []string  `json:"refs,omitempty"`
}

func (outer *reader) freedom(member any) (f Freedom) {
	fields, isObject := member.(map[string]any)
	if !isObject {
		outer.failf("`free` holds %s; make it with one of the `free.*` functions", Quote(member))
		return f
	}
	r := &reader{fields: fields}
	optional := func(name string) string {
		if !r.has(name) {
			return ""
		}
		return r.string(name)
	}
	switch f.Kind = r.string("kind"); f.Kind {
	case FreeAt:
		f.Address = r.nonEmpty("address")
	case FreeValue:
		f.Address = r.nonEmpty("address")
		r.condition(&f)
	case FreeOrder:
		f.Address, f.SortedBy = optional("address"), optional("sorted_by")
	case FreeNumbers:
		if f.Address, f.Tolerance = optional("address"), r.number("tolerance"); f.Tolerance <= 0 {
			r.failf("`tolerance` is %s; make it more than 0", Quote(f.Tolerance))
		}
	case FreeIDs:
		f.Address = r.nonEmpty("address")
		r.references(&f)
	case FreeFiles:
		f.Glob = r.nonEmpty("glob")
	default:
		outer.failf("there is no free.%s; use at, value, order, numbers, ids or files", f.Kind)
	}
	if f.Kind != FreeFiles {
		f.File = optional("file")
	}
	if glob := f.Glob + f.File; glob != "" && r.err == nil {
		r.err = tree.Patterns{glob}.Check("the path")
	}
	if r.refuseOthers("it"); r.err != nil {
		outer.failf("free.%s: %w", f.Kind, r.err)
	}
	return f
}

func (r *reader) references(f *Freedom) {
	if !r.has("refs") {
		return
	}
	for _, member := range typed[[]any](r, "refs", "a list of addresses") {
		address, _ := member.(string)
		if address == "" {
			r.failf("`refs` holds %s; make it a list of addresses", Quote(member))
		}
		f.Refs = append(f.Refs, address)
	}
}

func (r *reader) condition(f *Freedom) {
	switch name := r.oneOf("matches", "between", "one_of", "colour"); name {
	case "matches":
		f.Matches = r.nonEmpty(name)
		if _, err := regexp.Compile(f.Matches); err != nil {
			r.failf("`matches` is no regular expression: %w", err)
		}
	case "between":
		members := typed[[]any](r, name, "a list of two numbers")
		for _, member := range members {
			if number, ok := member.(float64); ok {
				f.Between = append(f.Between, number)
			}
		}
		if len(members) != 2 || len(f.Between) != 2 || f.Between[0] > f.Between[1] {
			r.failf("`between` is %s; make it the lowest number and the highest", Quote(r.fields[name]))
		}
	case "one_of":
		if f.OneOf = typed[[]any](r, name, "a list"); len(f.OneOf) == 0 || slices.ContainsFunc(f.OneOf, func(option any) bool { return !IsScalar(option) }) {
			r.failf("`one_of` is %s; make it a list of texts or numbers", Quote(f.OneOf))
		}
	default:
		f.Colour = r.nonEmpty(name)
	}
}

// Starlark is the freedom as a member of `free`.
func (f Freedom) Starlark() string {
	var words []string
	first := f.Address + f.Glob
	if first != "" && f.Kind != FreeNumbers {
		words = append(words, StarlarkValue(first))
	}
	var between []any
	for _, number := range f.Between {
		between = append(between, number)
	}
	for _, field := range slices.Concat(
		fieldIf(first != "" && f.Kind == FreeNumbers, "address", first), fieldIf(between != nil, "between", between),
		fieldIf(f.Colour != "", "colour", f.Colour), fieldIf(f.File != "", "file", f.File), fieldIf(f.Matches != "", "matches", f.Matches),
		fieldIf(f.OneOf != nil, "one_of", f.OneOf), fieldIf(f.Refs != nil, "refs", f.Refs), fieldIf(f.SortedBy != "", "sorted_by", f.SortedBy), fieldIf(f.Tolerance != 0, "tolerance", f.Tolerance),
	) {
		words = append(words, field.name+" = "+StarlarkValue(field.value))
	}
	return "free." + f.Kind + "(" + strings.Join(words, ", ") + ")"
}

// FreedomLines lists freedoms for a message, ready to be pasted.
func FreedomLines(freedoms []Freedom) string {
	lines := make([]string, len(freedoms))
	for i, f := range freedoms {
		lines[i] = "    " + f.Starlark() + ","
	}
	return strings.Join(lines, "\n")
}
