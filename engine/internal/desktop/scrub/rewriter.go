package scrub

import (
	"bytes"
	"io"
)

// rewriter applies rules to UTF-8 text as it streams by, in constant memory.
type rewriter struct {
	out    io.Writer
	rules  []rule
	syntax syntax // nil for plain text
	reach  int    // bytes needed past the start of a match to judge it

	buffer []byte
	next   int // buffer[:next] is written, and kept as the left side of a match

	changed bool
	skipped bool // a match stayed, because it lay in a name
}

func newRewriter(out io.Writer, rules []rule, syntax syntax) *rewriter {
	w := &rewriter{out: out, rules: rules, syntax: syntax}
	for _, rule := range rules {
		w.reach = max(w.reach, len(rule.from)+sideBytes)
	}
	return w
}

func (w *rewriter) Write(p []byte) (int, error) {
	w.buffer = append(w.buffer, p...)
	return len(p), w.process(len(w.buffer) - w.reach)
}

// Close writes what was held back.
func (w *rewriter) Close() error { return w.process(len(w.buffer)) }

// process deals with every match that starts before limit.
func (w *rewriter) process(limit int) error {
	starts := make([]int, len(w.rules))
	for i := range starts {
		starts[i] = w.find(&w.rules[i], limit)
	}
	for w.next < limit {
		start, first := limit, -1
		for i := range starts {
			if starts[i] < w.next {
				starts[i] = w.find(&w.rules[i], limit)
			}
			if starts[i] < start {
				start, first = starts[i], i
			}
		}
		if _, err := w.out.Write(w.take(start)); err != nil {
			return err
		}
		if first >= 0 {
			if err := w.replace(&w.rules[first]); err != nil {
				return err
			}
		}
	}
	drop := max(w.next-sideBytes, 0)
	w.buffer, w.next = append(w.buffer[:0], w.buffer[drop:]...), w.next-drop
	return nil
}

// find returns the start of the rule's next match, or limit.
func (w *rewriter) find(rule *rule, limit int) int {
	for start := w.next; ; start++ {
		offset := bytes.Index(w.buffer[start:], []byte(rule.from))
		if start += offset; offset < 0 || start >= limit {
			return limit
		}
		if rule.fits(w.buffer[:start], w.buffer[start+len(rule.from):]) {
			return start
		}
	}
}

func (w *rewriter) replace(rule *rule) error {
	inName := rule.valuesOnly && w.syntax != nil && !w.syntax.inValue()
	text := w.take(w.next + len(rule.from))
	if inName {
		w.skipped = true
	} else {
		text, w.changed = []byte(rule.to), true
	}
	_, err := w.out.Write(text)
	return err
}

// take consumes the input up to end.
func (w *rewriter) take(end int) []byte {
	text := w.buffer[w.next:end]
	w.next = end
	if w.syntax != nil {
		for _, c := range text {
			w.syntax.step(c)
		}
	}
	return text
}
