package x11

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
)

// The numbers of headless displays lie above those of real ones, and of other
// X servers that count up from zero.
const (
	firstDisplayNumber = 1000
	displayNumbers     = 50_000
)

// reserveDisplay finds a display number that nobody has, and takes the lock file
// by which X servers mark a number as theirs.
//
// Xvfb can choose a number itself, but then it takes no lock, and only looks for a
// free socket in its own network namespace. Two sandboxes that share /tmp would
// both get :0, and the second server would replace the socket file of the first.
func reserveDisplay(tmp string) (number int, lockFile string, err error) {
	// Xvfb would make this folder too. But when two servers try at once, as on a new
	// machine, the slower one reports that it is ready and has no socket file.
	sockets := tmp + "/.X11-unix"
	if os.Mkdir(sockets, 0o777) == nil {
		if err := os.Chmod(sockets, 0o777|fs.ModeSticky); err != nil {
			return 0, "", err
		}
	}
	for range 100 {
		number = firstDisplayNumber + rand.IntN(displayNumbers)
		if _, err := os.Lstat(fmt.Sprintf("%s/X%d", sockets, number)); err == nil {
			continue
		}
		lockFile = fmt.Sprintf("%s/.X%d-lock", tmp, number)
		lock, err := os.OpenFile(lockFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return 0, "", fmt.Errorf("a virtual display needs to write in /tmp: %w", err)
		}
		_, err = fmt.Fprintf(lock, "%10d\n", os.Getpid())
		return number, lockFile, errors.Join(err, lock.Close())
	}
	return 0, "", errors.New("no display number is free; remove the stale /tmp/.X*-lock files")
}
