package task

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/internal/spell"
)

var errorValue = pattern(`^(?:#(?:N/A|[A-Z/0]+[!?])|Err:[0-9]+)$`)

// errorCells lists the cells of a workbook that show an error, with that error.
func errorCells(root *document.Node) (cells []string) {
	if root == nil {
		return nil
	}
	for _, sheet := range root.Children {
		for i, row := range sheet.Children {
			for _, cell := range row.Children {
				isComputed := cell.Formula != "" || cell.Type == document.Literal
				if sheet.Kind == document.Sheet && isComputed && cell.Type != document.Number && errorValue().MatchString(cell.Value) {
					cells = append(cells, sheet.Name+"!"+cell.Name+strconv.Itoa(i+1)+" ("+cell.Value+")")
				}
			}
		}
	}
	return cells
}

// noteErrorCells counts errors, since those that the seed had may have moved.
func (p *proof) noteErrorCells(edit match.Edit) {
	before, after := errorCells(edit.Before), errorCells(edit.After)
	if len(after) > len(before) {
		added := slices.DeleteFunc(after, func(cell string) bool { return slices.Contains(before, cell) })
		p.findings.Add(finding.SolutionAddsErrors, "The solution's %s has errors that the seed does not have, at %s, so an agent whose formulas work would score 0; mend them.",
			edit.File, text.List(added))
	}
}

// A word ends at these, so that a path gives its parts and a quoted name loses its quotes.
var promptWord = pattern(`[^\s/\\"'“”‘’` + "`" + `()<>,;:!?]+`)

// noteMisnamedFiles finds a new file that the prompt does not name, although it names one that is nearly the same and is nowhere.
func (p *proof) noteMisnamedFiles(changed []string) {
	words := promptWord().FindAllString(p.task.Prompt, -1)
	for _, file := range changed {
		name := path.Base(file)
		if _, isMade := p.end.Files.Get(file); !isMade || p.seed.holds(file) || match.IsHidden(file) {
			continue
		}
		length := len(promptWord().FindAllString(name, -1))
		var phrases []string
		for i := 0; i+length <= len(words) && length > 0; i++ {
			phrases = append(phrases, strings.TrimRight(strings.Join(words[i:i+length], " "), "."))
		}
		plain := strings.Join(promptWord().FindAllString(name, -1), " ")
		near := slices.IndexFunc(phrases, func(phrase string) bool { return isNearMiss(plain, phrase) && !p.isAFileName(phrase) })
		if near >= 0 && !slices.Contains(phrases, plain) {
			p.findings.Add(finding.SolutionMisnamed, "The prompt names %s, but the solution makes %s, so an agent that follows the prompt would score 0; rename one.", phrases[near], file)
		}
	}
}

// isNearMiss looks only at phrases with an ending, since a plain word may be near a name by chance.
func isNearMiss(name, phrase string) bool {
	const lettersPerSlip, maxSlips = 6, 2
	name, phrase = strings.ToLower(name), strings.ToLower(phrase)
	return path.Ext(phrase) != "" && spell.Distance(name, phrase) <= min(len(name)/lettersPerSlip, maxSlips)
}

func (p *proof) isAFileName(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.seed.Files.Paths(), p.end.Files.Paths()), func(file string) bool {
		return strings.HasSuffix(file, name) && strings.ContainsRune("/ ", rune(("/" + file)[len(file)-len(name)]))
	})
}
