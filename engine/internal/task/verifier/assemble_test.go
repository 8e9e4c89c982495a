package verifier

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestNoTwoModulesGiveOneNameTwoMeanings(t *testing.T) {
	const clashes = `
import ast, collections, sys
meanings = collections.defaultdict(set)
for node in ast.parse(sys.stdin.read()).body:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            meanings[alias.asname or alias.name].add((getattr(node, "module", ""), alias.name))
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        meanings[node.name].add(node.lineno)
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        for name in ast.walk(node.targets[0] if isinstance(node, ast.Assign) else node.target):
            if isinstance(name, ast.Name):
                meanings[name.id].add(node.lineno)
print(*[name for name, found in meanings.items() if len(found) > 1], end="")
`
	cmd := exec.Command(testkit.Program(t, "python3"), "-c", clashes)
	cmd.Stdin = strings.NewReader(assemble(slices.Sorted(maps.Keys(modules()))))
	assert.Empty(t, testkit.Run(t, cmd).Stdout)
}
