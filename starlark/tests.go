package starlark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/agentpack/rules_agentpack/starlark/internal/analysis"
	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/loading"
)

// Test is a test target. Its executable is always the engine.
type Test struct {
	Label  string
	Output string // agentpack-bin/<package>/<name>, which is not itself written

	Environment map[string]string // the variables that the rule sets
	Inherited   []string          // the names of those that it takes from the user
	Runfiles    map[string]string // by the short path under which Bazel would offer each file, its path from the root
	Args        []string          // the `args` attribute, split into words

	Timeout   time.Duration
	Flaky     bool
	Exclusive bool // it is tagged to run alone
}

// testTimeouts are Bazel's, by `timeout` and by the `size` that implies it.
var testTimeouts = map[string]time.Duration{
	"short": time.Minute, "small": time.Minute,
	"moderate": 5 * time.Minute, "medium": 5 * time.Minute,
	"long": 15 * time.Minute, "large": 15 * time.Minute,
	"eternal": time.Hour, "enormous": time.Hour,
}

// Tests lists the tests among the targets that match. It leaves out a target that
// cannot be analysed, which Analyze reports for the same patterns.
func (w *Workspace) Tests(ctx context.Context, patterns []string) ([]Test, error) {
	matches, err := w.match(ctx, patterns, 0, false)
	if err != nil {
		return nil, err
	}
	analyzer := analysis.New(ctx, w.loader)
	var tests []Test
	for _, m := range matches {
		if m.err != nil {
			continue
		}
		target := m.pkg.Declared(m.label.Name)
		if target == nil || target.Rule == nil || !target.Rule.Test {
			continue
		}
		node, err := analyzer.Analyze(m.pkg, m.label.Name)
		if err != nil {
			continue
		}
		test, err := testOf(target, node)
		if err != nil {
			return nil, m.locate(err)
		}
		tests = append(tests, test)
	}
	return tests, ctx.Err()
}

func testOf(target *loading.Target, node *analysis.Node) (Test, error) {
	attribute := func(name string) starlark.Value {
		index, _ := target.Rule.Index(name)
		return target.Value(index).(starlark.Value)
	}
	text := func(name string) string { return string(attribute(name).(starlark.String)) }
	list := func(name string) (texts []string) {
		for element := range starlark.Elements(attribute(name).(starlark.Iterable)) {
			texts = append(texts, string(element.(starlark.String)))
		}
		return texts
	}
	length := cmp.Or(text("timeout"), text("size"), "medium")
	test := Test{
		Label: target.Label.String(), Output: path.Join(loading.OutputFolder, target.Label.Package, target.Label.Name),
		Runfiles: node.Runfiles(), Timeout: testTimeouts[length],
		Flaky: bool(attribute("flaky").Truth()), Exclusive: slices.Contains(list("tags"), "exclusive"),
	}
	if test.Timeout == 0 {
		return test, fmt.Errorf("%q is no `size` or `timeout`; the sizes are small, medium, large and enormous, and the timeouts short, moderate, long and eternal", length)
	}
	test.Environment, test.Inherited = node.RunEnvironment()
	for _, arg := range list("args") {
		if strings.Contains(strings.ReplaceAll(arg, "$$", ""), "$") {
			return test, dialect.NeedsBazel("`args` has the Make variable in %q", arg)
		}
		words, err := splitWords(strings.ReplaceAll(arg, "$$", "$"))
		if err != nil {
			return test, fmt.Errorf("`args` has %q, in which %w", arg, err)
		}
		test.Args = append(test.Args, words...)
	}
	return test, nil
}

// splitWords splits as Bazel splits each element of `args`: at spaces and tabs,
// except where quotes or a backslash protect them.
func splitWords(line string) ([]string, error) {
	var words []string
	var word []byte // word is nil between words, and empty after a pair of quotes.
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil, errors.New("a backslash comes last; double it")
			}
			if quote != 0 && line[i] != '\\' && line[i] != '"' {
				word = append(word, '\\')
			}
			word = append(word, line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, word = c, append([]byte{}, word...)
		case quote != 0 || c != ' ' && c != '\t':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is never closed; put a backslash before it")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}
