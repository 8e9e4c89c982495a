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

// halves gives the launcher's text before and after the task's data.
var halves = sync.OnceValues(func() (before, after []byte) {
	start, end, _ := strings.Cut(text.Newlines(launcher), grader.DataOpening+"{}"+grader.DataClosing)
	return []byte(start + grader.DataOpening), []byte(grader.DataClosing + end)
})

// Script is the verifier of a task. It fills in Version.
func Script(t grader.Task) (tree.Source, error) {
	t.Version = grader.Format
	t.Owned = append([]string{}, t.Owned...)
	data, err := text.JSON(t)
	before, after := halves()
	script := bytes.NewBuffer(bytes.Join([][]byte{before, data, after}, nil))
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
