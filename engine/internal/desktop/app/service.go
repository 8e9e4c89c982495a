package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/clock"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/format/hint"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// ServicesFolder is the folder of the home that has a folder for the state of each service.
// It is not hidden, so that the state is graded as strictly as the user's documents.
const ServicesFolder = "Services"

// firstOpenPort is the lowest on which a user other than root may listen.
const firstOpenPort = 1024

// Service is a local site that starts before the applications.
type Service struct {
	Name    string   `json:"name"`
	Command []string `json:"command"` // A tilde means what it does in a Launch.
	Port    int      `json:"port"`

	Srcs *tree.Plan `json:"-"`
}

// StateFolder is relative to the home.
func (s Service) StateFolder() string { return ServicesFolder + "/" + s.Name }

// Launch starts the service in the folder that has its Srcs. Its $HOME is ownHome, because
// a program loads settings and code from there, and the agent can write the desktop's.
func (s Service) Launch(srcs, ownHome string, start clock.Clock) Launch {
	variables := []string{"env", "HOME=" + ownHome, "STATE=~/" + s.StateFolder(), fmt.Sprintf("PORT=%d", s.Port)}
	return Launch{Command: slices.Concat(variables, s.Command), WorkingDirectory: srcs, Clock: start}
}

// ServiceSpec is the attributes of desktop_service.
type ServiceSpec struct {
	Service
	Packages     []string       `json:"packages"`
	AllowSecrets tree.Patterns  `json:"allow_secrets"`
	Policy       finding.Policy `json:"policy"`
}

// AddService makes a service's state a part of the seed. All applications must have joined before.
func (a *App) AddService(ctx context.Context, spec ServiceSpec, state *tree.Plan, findings *finding.List) error {
	if err := a.checkService(spec.Service); err != nil {
		return err
	}
	placed := new(tree.Plan)
	for _, file := range state.Entries() {
		if err := placed.Add(spec.StateFolder()+"/"+file.Path, file.Source, file.Origin); err != nil {
			return err
		}
	}
	// The service is declared as an application is, so that its command and state get the same checks.
	own := &App{State: State{findings: findings, Paths: []string{spec.StateFolder()}, Folders: []string{spec.StateFolder()}}}
	if err := cmp.Or(own.declareLaunch(Launch{Command: spec.Command, WindowClass: "none"}), own.declareSeed(ctx, placed)); err != nil {
		return err
	}
	if err := own.screen(ctx, spec.AllowSecrets, hint.Attributes); err != nil {
		return err
	}
	if found, err := own.findSecrets(ctx, spec.Srcs.Entries(), nil, own.warn); err != nil {
		return err
	} else if len(found) > 0 {
		return secret.Refusal(found, hint.Attributes.Option("allow_secrets"))
	}
	a.Services = append(a.Services, spec.Service)
	return cmp.Or(a.Install.Add("`packages`", spec.Packages...), a.joinState(own))
}

func (a *App) checkService(s Service) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`).MatchString(s.Name) {
		return fmt.Errorf("the name %q becomes a folder's; use letters and digits, and after the first also '.', '_' or '-'", s.Name)
	}
	if s.Port < firstOpenPort || s.Port > math.MaxUint16 {
		return fmt.Errorf("`port` is %d; give one from %d to %d, since a service does not run as root", s.Port, firstOpenPort, math.MaxUint16)
	}
	for _, other := range a.Services {
		if other.Name == s.Name {
			return fmt.Errorf("another service is named %q too, and both would keep their state in ~/%s; rename one", s.Name, s.StateFolder())
		} else if other.Port == s.Port {
			return fmt.Errorf("the service %s has the `port` %d too; give one another", other.Name, s.Port)
		}
	}
	at := slices.IndexFunc(a.Paths, func(owned string) bool { return tree.Within(owned, ServicesFolder) })
	if len(a.Services) == 0 && at >= 0 {
		return fmt.Errorf("an application owns ~/%s, and only services may write in ~/%s; move its files, or put them into `state`", a.Paths[at], ServicesFolder)
	}
	return nil
}
