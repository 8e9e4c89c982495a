package agentenv

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

const servicesNotice = "agentenv runs all of an application as the agent's user, who could then write a service's state. " +
	"So the bundle starts no service, and tasks/ and evals/ leave out every task. A harbor_dataset runs them."

// servicesFolder has each service's `srcs`, for `task try` and desktop_test. No task can have this name.
const servicesFolder = trainingFolder + "_services/"

// runs reports whether agentenv can run the task and give it the right reward.
func (b *bundle) runs(t *task.Proved) bool { return !t.Start.IsOwn() && len(b.Services) == 0 }

func (b *bundle) addServices(add func(string, tree.Source)) {
	for _, service := range b.Services {
		for _, file := range service.Srcs.Entries() {
			add(servicesFolder+service.Name+"/"+file.Path, file.Source)
		}
	}
}

// ServiceSrcs reads a service's `srcs` from the bundle in a folder.
func ServiceSrcs(bundle, name string) (*tree.Plan, error) {
	folder := filepath.Join(bundle, servicesFolder, name)
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return new(tree.Plan), nil
	}
	return tree.ReadFolder(folder)
}
