package tryout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/scrub"
	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// withCopyOfHome calls use with a temporary copy of the owned paths and dconf. Where
// they mention the scratch home, the copy has the computer's, which the checks expect.
func (c *computer) withCopyOfHome(ctx context.Context, use func(home string) error) (err error) {
	copied, err := os.MkdirTemp("", "agentpack-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.RemoveAll(copied)) }()
	mover := scrub.Mover(c.desktop.Home, scrub.ComputerHome)
	for _, owned := range c.bundle.Paths {
		if err := copyPath(filepath.Join(c.desktop.Home, owned), filepath.Join(copied, owned), mover); err != nil {
			return err
		}
	}
	if err := c.copyDconf(ctx, copied, mover); err != nil {
		return err
	}
	return use(copied)
}

func (c *computer) copyDconf(ctx context.Context, copied string, mover *scrub.Scrubber) error {
	// A database that cannot be read is copied as it is, for the checks to judge.
	keys, _ := readDconf(c.desktop.Home)
	if moved := moveKeys(keys, c.desktop.Home, scrub.ComputerHome); len(c.bundle.DconfOwned) > 0 && !maps.Equal(keys, moved) {
		return compileDconf(ctx, copied, moved)
	}
	return copyPath(filepath.Join(c.desktop.Home, dconfDatabase), filepath.Join(copied, dconfDatabase), mover)
}

// copyPath follows no link. The application is still running, so a file that
// vanishes meanwhile, as the temporary file of a save does, is left out.
func copyPath(from, to string, mover *scrub.Scrubber) error {
	info, err := os.Lstat(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err == nil {
		err = copyEntry(from, to, info.Mode(), mover)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return os.RemoveAll(to)
	}
	return err
}

// maxTargetBytes is more than a link can hold.
const maxTargetBytes = 1 << 16

func copyEntry(from, to string, mode fs.FileMode, mover *scrub.Scrubber) error {
	switch {
	case mode.IsRegular():
		return copyFile(from, to, mode.Perm(), mover)
	case mode.IsDir():
		if err := copyFolder(from, to, mover); err != nil {
			return err
		}
		return os.Chmod(to, mode.Perm())
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		moved, err := mover.File("link", tree.Text(target))
		if err != nil {
			return err
		}
		held, err := moved.Source.Read(maxTargetBytes)
		return errors.Join(err, os.Symlink(string(held), to))
	}
	return nil
}

func copyFolder(from, to string, mover *scrub.Scrubber) error {
	children, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrPermission) {
		// The checks must find the copy as unreadable as the original.
		return os.Mkdir(to, 0)
	}
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for i := 0; i < len(children) && err == nil; i++ {
		err = copyPath(filepath.Join(from, children[i].Name()), filepath.Join(to, children[i].Name()), mover)
	}
	return err
}

func copyFile(from, to string, mode fs.FileMode, mover *scrub.Scrubber) error {
	// The mover reads a file more than once, so it gets content that cannot change.
	content, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrPermission) {
		return os.WriteFile(to, nil, 0)
	} else if err != nil {
		return err
	}
	source := tree.Bytes(content)
	outcome, err := mover.File(filepath.Base(from), source)
	if err != nil {
		return err
	}
	if outcome.Scrubbed {
		source = outcome.Source
	}
	file, err := disk.CreateFile(to, mode)
	if err != nil {
		return err
	}
	// The umask has had its say in the mode so far.
	return errors.Join(source.Copy(file), file.Chmod(mode), file.Close())
}
