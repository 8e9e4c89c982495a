// Package app is the one value that a recorded capture and a desktop_app both
// become: an application, how to install and start it, and its state as it ships.
package app

import (
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// App is a desktop application, ready to become an environment.
type App struct {
	Name    string // the environment's name, unless the user gives one
	Title   string // empty when the environment's name serves
	Install apt.Install
	Launch  Launch
	State
	Services []Service

	CaptureID string // of the recording that it came from, if any
	Private   bool   // its state is somebody's private data

	allowSecrets tree.Patterns
}
