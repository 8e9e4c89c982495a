package finding

// NoTarget is the finding of `agentpack init`.
var NoTarget = warning("no-target",
	"`agentpack init` found a skill, plugin or server, and could not write its target. The message says why.")
