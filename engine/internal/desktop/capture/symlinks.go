package capture

const linkType = "symlink"

// IsLink reports whether there was a symbolic link. f may be nil.
func (f *Facts) IsLink() bool { return f != nil && f.Type == linkType }

// LinksAt maps the absolute path of each symbolic link at a checkpoint to what it holds.
// That is empty in a capture of an earlier release, or of another recorder.
func (c *Capture) LinksAt(checkpoint int) map[string]string {
	links := map[string]string{}
	for _, other := range c.State.BaselineNonFiles {
		if other.Type == linkType {
			links[other.Path] = other.Target
		}
	}
	for _, taken := range c.State.Checkpoints[:checkpoint+1] {
		for _, change := range taken.Changes {
			if delete(links, change.Path); change.After.IsLink() {
				links[change.Path] = change.After.Target
			}
		}
	}
	return links
}
