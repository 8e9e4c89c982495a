package app

import (
	"cmp"
	"fmt"
)

// Timeouts are the waits of an environment, in seconds.
type Timeouts struct {
	// Agent is how long the agent may work before its task is graded as it stands.
	Agent int `json:"agent"`
	// Ready is how long the application may take to open its main window.
	Ready int `json:"ready"`
	// Settle is how long the graded files must have stayed unchanged before a
	// failing verdict is final, since an application may save late.
	Settle int `json:"settle"`
}

const maxTimeoutSeconds = 24 * 60 * 60

// OrDefault fills in the waits that are zero. desktop_env has the same defaults.
func (t Timeouts) OrDefault() Timeouts {
	return Timeouts{Agent: cmp.Or(t.Agent, 1800), Ready: cmp.Or(t.Ready, 60), Settle: cmp.Or(t.Settle, 10)}
}

// Check refuses a wait that is not positive, or is longer than a day.
func (t Timeouts) Check() error {
	check := func(attribute string, seconds int) error {
		if seconds < 1 || seconds > maxTimeoutSeconds {
			return fmt.Errorf("`%s` is %d; give a number of seconds from 1 to %d", attribute, seconds, maxTimeoutSeconds)
		}
		return nil
	}
	return cmp.Or(check("agent_timeout", t.Agent), check("ready_timeout", t.Ready), check("settle_timeout", t.Settle))
}
