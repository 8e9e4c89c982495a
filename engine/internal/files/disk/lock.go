package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 20 * time.Millisecond

// Lock takes a lock among processes, which the system drops if its holder dies. The file
// at path and its folder are created, and unlock removes the file again. waiting, which may
// be nil, is called once if another process has the lock.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	for {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if unlock, err := tryLock(path); unlock != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unlock, err
		}
		if waiting != nil {
			waiting()
			waiting = nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}

// tryLock returns nil if another process has the lock, or has only just given it up.
func tryLock(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	// The last holder may have removed the file between our opening and our locking it.
	held, err := lock.Stat()
	if named, _ := os.Stat(path); err != nil || !os.SameFile(held, named) {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() {
		// Windows removes no file that is open, which also protects the next holder's.
		if runtime.GOOS == "windows" {
			_ = lock.Unlock()
		}
		_ = os.Remove(path)
		_ = lock.Unlock()
	}, nil
}
