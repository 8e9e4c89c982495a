package collected

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// status is what can be known of a name without reading it.
type status struct {
	mode     fs.FileMode
	size     int64
	modified int64
	unlisted string // unlisted is the reason why a folder was not entered.
}

// listing is the owned part of a home, by path below it.
type listing struct {
	home    string
	entries map[string]status
}

func (l listing) onDisk(name string) string { return filepath.Join(l.home, filepath.FromSlash(name)) }

func (l listing) isOverfull() bool { return len(l.entries) > MaxEntries }

// list follows no link, not even one on the way to an owned path.
func list(home string, owned []string) listing {
	l := listing{home: home, entries: map[string]status{}}
	for _, root := range append([]string{snapshot.DconfDatabase}, owned...) {
		l.add(l.firstNonFolder(root))
	}
	return l
}

// firstNonFolder is root itself, unless a link or a file stands where one of its parents belongs.
func (l listing) firstNonFolder(root string) string {
	parts := strings.Split(root, "/")
	for count := 1; count < len(parts); count++ {
		parent := strings.Join(parts[:count], "/")
		if info, err := os.Lstat(l.onDisk(parent)); err == nil && !info.IsDir() {
			return parent
		}
	}
	return root
}

func (l listing) add(name string) {
	info, err := os.Lstat(l.onDisk(name))
	if errors.Is(err, fs.ErrNotExist) {
		return // The application runs on, and the temporary file of a save may vanish.
	} else if err != nil {
		l.entries[name] = status{mode: fs.ModeIrregular}
		return
	}
	entry := status{mode: info.Mode(), size: info.Size(), modified: info.ModTime().UnixNano()}
	var children []string
	if info.IsDir() {
		if children, err = l.children(name); err != nil {
			entry.unlisted = reasonOf(err)
		}
	}
	l.entries[name] = entry
	for _, child := range children {
		if l.isOverfull() {
			return
		}
		l.add(name + "/" + child)
	}
}

func (l listing) children(name string) ([]string, error) {
	folder, err := tree.OpenFile(l.onDisk(name))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	children, err := folder.Readdirnames(MaxEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, child := range children {
		if len(name)+len("/")+len(child) > MaxPathBytes {
			return nil, fmt.Errorf("it holds a path of more than %d bytes", MaxPathBytes)
		}
	}
	return children, nil
}

// reasonOf leaves out the path, which the archive has already.
func reasonOf(err error) string {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		return pathError.Err.Error()
	}
	return err.Error()
}

// settled lists the home once nothing has changed for the quiet time, or after three
// times as long if something keeps changing.
func settled(home string, owned []string, quiet time.Duration) listing {
	const pause = 200 * time.Millisecond
	began := time.Now()
	last, changed := list(home, owned), began
	for time.Since(changed) < quiet && time.Since(began) < 3*quiet {
		time.Sleep(pause)
		if now := list(home, owned); !maps.Equal(now.entries, last.entries) {
			last, changed = now, time.Now()
		}
	}
	return last
}
