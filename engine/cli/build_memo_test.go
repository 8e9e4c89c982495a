package cli

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/starlark"
)

func TestAGraphSurvivesTheMemo(t *testing.T) {
	action := starlark.Action{Label: "//a", Mnemonic: "M", Progress: "p", Args: []string{"1", ""}, Inputs: []string{"in"}, Outputs: []string{"out"}}
	graph := &starlark.Graph{
		Actions: []starlark.Action{action, action},
		Targets: []starlark.Analyzed{{Label: "//a", Files: []string{"out"}}, {Label: "//b", Files: []string{}}},
		Notices: []string{"skipped"},
	}
	assert.Equal(t, graph, graphOfLines(linesOfGraph(graph)))
	for value, fields := range map[reflect.Type]int{
		reflect.TypeFor[starlark.Graph](): 4, reflect.TypeFor[starlark.Action](): 6, reflect.TypeFor[starlark.Analyzed](): 2,
	} {
		assert.Equal(t, fields, value.NumField(), "a new field of %s must go into the memo", value)
	}
}
