package capture

import "slices"

// SeedCheckpoint is the name of the checkpoint that is the seed, unless the user chooses another.
const SeedCheckpoint = "seed"

// UnnamedTask is the task of a recording in which nobody named a checkpoint.
const UnnamedTask = "change"

// RewindsParameter maps the first checkpoint after each rewind of a recording
// to the checkpoint that the home was put back to.
const RewindsParameter = "rewinds"

// Parent is the checkpoint from which the work for this one started. That is the
// one before it, or the one that the recording was rewound to. It is -1 for the baseline.
func (c *Capture) Parent(checkpoint int) int {
	rewinds, _ := c.Parameters[RewindsParameter].(map[string]any)
	name, rewound := rewinds[c.State.Checkpoints[checkpoint].Name].(string)
	if parent := slices.Index(c.CheckpointNames()[:checkpoint], name); rewound && parent >= 0 {
		return parent
	}
	return checkpoint - 1
}
