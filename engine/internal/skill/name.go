package skill

import (
	"fmt"
	"regexp"
)

const maxName = 64

var (
	formatName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	folderName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?$`)
)

// CheckName refuses what the format does not allow as a skill's name.
func CheckName(name string) error {
	if !formatName.MatchString(name) || len(name) > maxName {
		return fmt.Errorf("%q cannot name a skill; use 1 to %d of a-z, 0-9 and single hyphens between them", name, maxName)
	}
	return nil
}

// CheckFolderName is looser than CheckName, as the hosts are. It refuses what could not be
// typed as a command, or is no plain name of a folder.
func CheckFolderName(name string) error {
	if folderName.MatchString(name) && len(name) <= maxName {
		return nil
	}
	return CheckName(name)
}
