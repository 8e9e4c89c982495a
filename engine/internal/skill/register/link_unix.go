//go:build unix

package register

import "os"

const engineName = "agentpack"

// createLink fails with fs.ErrExist rather than replace anything. staged is a free name beside link.
func createLink(target, link, _ string) error { return os.Symlink(target, link) }

// moveLink gives a link another target in one step.
func moveLink(target, link, staged string) error {
	if err := os.Symlink(target, staged); err != nil {
		return err
	}
	defer os.Remove(staged)
	return os.Rename(staged, link)
}
