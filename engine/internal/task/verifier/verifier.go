// Package verifier writes a task's verify.py: a launcher, and the task's data, which
// package grader reads back. agentenv calls the script's function verify, and the
// script asks the engine for the verdict.
package verifier

import (
	"bytes"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
)

//go:embed python/verify.py
var launcher string

//go:embed python/agentpack_files.py
var filesModule string

// FilesModuleName is the name under which FilesModule ships.
const FilesModuleName = "agentpack_files.py"

// FilesModule is the Python with which an application's server answers a verifier.
func FilesModule() string { return filesModule }

// frame is a launcher's text before and after the task's data.
type frame struct{ before, after []byte }

func frameOf(source string) frame {
	start, end, _ := strings.Cut(text.Newlines(source), grader.DataOpening+"{}"+grader.DataClosing)
	return frame{[]byte(start + grader.DataOpening), []byte(grader.DataClosing + end)}
}

var (
	bundleFrame  = sync.OnceValue(func() frame { return frameOf(launcher) })
	datasetFrame = sync.OnceValue(func() frame {
		start, rest, _ := strings.Cut(launcher, "# What only agentenv needs starts here.")
		_, end, _ := strings.Cut(rest, "# What only agentenv needs ends here.")
		return frameOf(start + strings.TrimLeft(end, "\r\n"))
	})
)

// Script is the verifier of a task. It fills in Version.
func Script(t grader.Task) (tree.Source, error) { return bundleFrame().around(t) }

// DatasetScript is Script without the half that only agentenv runs, of which a dataset would hold thousands of copies.
func DatasetScript(t grader.Task) (tree.Source, error) { return datasetFrame().around(t) }

func (f frame) around(t grader.Task) (tree.Source, error) {
	t.Version = grader.Format
	t.Owned = append([]string{}, t.Owned...)
	data, err := text.JSON(t)
	script := bytes.NewBuffer(bytes.Join([][]byte{f.before, data, f.after}, nil))
	contents := map[string]string{}
	for _, expectation := range t.Expectations {
		own, err := expectation.AllContents()
		if err != nil {
			return tree.Source{}, err
		}
		maps.Copy(contents, own)
	}
	for _, key := range slices.Sorted(maps.Keys(contents)) {
		script.WriteString(grader.ContentLine + key + " ")
		script.WriteString(contents[key])
	}
	script.WriteString("\n")
	return tree.Bytes(script.Bytes()), err
}
