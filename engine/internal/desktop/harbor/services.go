package harbor

import (
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// These are where an image has each service's `srcs` and its own home. image/services.py knows them too.
const (
	serviceSrcsFolder  = "/opt/agentpack/services/"
	serviceHomesFolder = "/var/lib/agentpack-services/"
)

// addServices adds to an image's context what its services need, if it has any.
func (m *member) addServices(context folder) error {
	if len(m.App.Services) == 0 {
		return nil
	}
	srcs := new(tree.Plan)
	for _, service := range m.App.Services {
		launch := service.Launch(serviceSrcsFolder+service.Name, serviceHomesFolder+service.Name, m.App.Launch.Clock)
		context["app/service-"+service.Name+".sh"] = tree.Text(launch.Script() + "\n")
		for _, file := range service.Srcs.Entries() {
			if err := srcs.Add(service.Name+"/"+file.Path, file.Source, file.Origin); err != nil {
				return err
			}
		}
	}
	context["app/services.tar"] = tarOf(srcs)
	context.addEmbedded("app/", "services.py")
	dockerfile, _ := context["Dockerfile"].Memory()
	context["Dockerfile"] = tree.Text(string(dockerfile) + embedded("services.Dockerfile"))
	return nil
}

// readySeconds is how long the start may wait: once for all services, and once for all applications.
func (m *member) readySeconds() int {
	if len(m.App.Services) == 0 {
		return m.Timeouts.Ready
	}
	return 2 * m.Timeouts.Ready
}
