package match_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
	"github.com/agentpack/rules_agentpack/engine/internal/task/verifier"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

// files is a change to the seed. A name that ends in a slash is a folder.
type files map[string]string

// gone, as a file's content, deletes it.
const gone = "\x00gone"

// scenario is a task and the end states that it must judge. Each wrong one is keyed by a part of its message.
type scenario struct {
	seed, solution, idle, repeat files
	check                        string // check holds JSON fields of the one matches_solution.
	right                        []files
	wrong                        map[string]files
}

var owned = []string{"d", ".config/app"}

func planOf(t *testing.T, prefix string, content files) *tree.Plan {
	plan := new(tree.Plan)
	for name, data := range content {
		if data != gone && !strings.HasSuffix(name, "/") {
			require.NoError(t, plan.Add(prefix+name, tree.Text(data), name))
		}
	}
	return plan
}

func (s scenario) prove(t *testing.T) (*task.Proofs, *finding.List, error) {
	file := filepath.Join(t.TempDir(), "task.json")
	fields := strings.TrimSuffix(`"kind": "matches_solution", `+s.check, ", ")
	require.NoError(t, os.WriteFile(file, []byte(`{"name": "t", "prompt": "Do it.", "checks": [{`+fields+`}]}`), 0o600))
	declared, err := task.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	declared.Solution = planOf(t, "", s.solution)
	for name, data := range s.solution {
		if data == gone {
			declared.Deletes = append(declared.Deletes, name)
		} else if strings.HasSuffix(name, "/") {
			declared.Folders = append(declared.Folders, name)
		}
	}
	cases := files{}
	for name, change := range map[string]files{"idle/": s.idle, "repeat-1/": s.repeat} {
		for path, data := range change {
			cases[name+path] = data
		}
	}
	declared.Cases = planOf(t, "", cases)
	findings := new(finding.List)
	proofs, err := task.Prove(t.Context(), snapshot.Env{Owned: owned, Seed: snapshot.Home{Files: planOf(t, "", s.seed)}}, []*task.Task{declared}, findings)
	if err == nil {
		err = findings.Err()
	}
	return proofs, findings, err
}

func (s scenario) script(t *testing.T) string {
	proofs, _, err := s.prove(t)
	require.NoError(t, err)
	source, err := verifier.Script(grader.Task{Owned: owned, Rubric: proofs.Tasks[0].Rubric})
	require.NoError(t, err)
	script, _ := source.Memory()
	path := filepath.Join(t.TempDir(), "verify.py")
	require.NoError(t, os.WriteFile(path, script, 0o600))
	return path
}

func (s scenario) home(t *testing.T, change files) string {
	folder, all := t.TempDir(), files{}
	maps.Copy(all, s.seed)
	maps.Copy(all, change)
	for name, data := range maps.Clone(all) {
		if strings.HasSuffix(name, "/") {
			require.NoError(t, os.MkdirAll(filepath.Join(folder, name), 0o700))
			delete(all, name)
		} else if data == gone {
			maps.DeleteFunc(all, func(other, _ string) bool { return tree.Within(other, name) })
		}
	}
	testkit.WriteFiles(t, folder, all)
	return folder
}

func grade(t *testing.T, script, folder string) grader.Grade {
	shipped, err := grader.ReadTask(script)
	require.NoError(t, err)
	result, err := shipped.GradeFolder(t.Context(), folder, "")
	require.NoError(t, err)
	return result
}

func run(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := s.script(t)
			for _, change := range s.right {
				result := grade(t, script, s.home(t, change))
				require.Equal(t, 1, result.Score, "%q: %s", change, result.Checks[0].Saw)
			}
			for _, message := range slices.Sorted(maps.Keys(s.wrong)) {
				result := grade(t, script, s.home(t, s.wrong[message]))
				require.Contains(t, result.Checks[0].Saw, message)
				require.Zero(t, result.Score)
			}
		})
	}
}
