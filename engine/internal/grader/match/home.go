package match

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// Home is the owned part of a home folder. It reads each document once.
type Home struct {
	snapshot.Home
	// Others lists what is neither a file nor a folder, such as links.
	Others []string
	// Seed, if it is set, reads the files that are still as they are there.
	Seed *Home
	// Earlier, if it is set, is the home before this task's work, with another task's work in it.
	// What that other task did to a document is taken out when the document is read.
	Earlier *Home

	// seeMode, if it is set, looks a mode up when it is needed, as few tasks ask for any.
	seeMode func(name string) fs.FileMode

	sums      map[string]string
	packed    map[string]string
	documents map[string]reading
	untouched map[string]untouchedFile
}

type reading struct {
	*document.Document
	err error
}

// ReadHome lists the owned paths of a folder. As on the computer, no link is entered.
// What cannot be listed is among the home's Unknown.
func ReadHome(folder string, owned []string) (*Home, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the one that stands for the home", folder)
	}
	h := &Home{Home: snapshot.Home{Files: new(tree.Plan), Unknown: map[string]string{}}}
	h.seeMode = func(name string) fs.FileMode {
		info, err := os.Lstat(filepath.Join(folder, filepath.FromSlash(name)))
		if err != nil {
			return 0
		}
		return info.Mode().Perm()
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	for _, root := range append(slices.Clone(owned), snapshot.DconfDatabase) {
		err := filepath.WalkDir(filepath.Join(folder, filepath.FromSlash(root)), func(onDisk string, entry fs.DirEntry, listErr error) error {
			relative, err := filepath.Rel(folder, onDisk)
			name := filepath.ToSlash(relative)
			if pathError := new(fs.PathError); errors.As(listErr, &pathError) {
				if !errors.Is(listErr, fs.ErrNotExist) && !errors.Is(listErr, syscall.ENOTDIR) {
					h.Unknown[name] = pathError.Err.Error()
				}
			} else if _, isListed := h.Files.Get(name); entry.IsDir() {
				h.Folders = append(h.Folders, name)
			} else if !isListed && (!entry.Type().IsRegular() || h.Files.Add(name, tree.File(onDisk), onDisk) != nil) {
				h.Others = append(h.Others, name)
				if held, err := os.Readlink(onDisk); err == nil {
					h.AddLink(name, snapshot.TargetOf(held, absolute))
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *Home) has(name string) bool {
	_, has := h.Files.Get(name)
	return has || name == snapshot.DconfDatabase && h.Dconf != nil
}

// folders lists the folders that are named or hold something.
func (h *Home) folders() map[string]bool {
	all := map[string]bool{}
	for _, folder := range slices.Concat(h.Files.Folders(), h.Folders, h.LinkFolders()) {
		for ; folder != "." && folder != "" && !all[folder]; folder = path.Dir(folder) {
			all[folder] = true
		}
	}
	return all
}

// sum is empty if there is no file, and is no digest if the bytes alone do not tell what the file holds.
func (h *Home) sum(name string) (string, error) {
	if name == snapshot.DconfDatabase && h.Dconf != nil {
		return fmt.Sprint(h.Dconf), nil
	}
	sum, err := h.ownSum(name)
	if err != nil || sum == "" {
		return "", err
	}
	wal, err := h.ownSum(name + walSuffix)
	return sum + strings.TrimPrefix(wal, sumOfNothing), err
}

var sumOfNothing = tree.SumOf(nil).Hex()

// ownSum is the SHA-256 of a file, or empty if there is none.
func (h *Home) ownSum(name string) (string, error) {
	file, has := h.Files.Get(name)
	if !has || h.sums[name] != "" {
		return h.sums[name], nil
	}
	// A state that is laid over the seed shares most files with it, and the seed hashes each once.
	if onDisk, isOnDisk := file.Source.DiskPath(); isOnDisk && h.Seed != nil {
		seeded, _ := h.Seed.Files.Get(name)
		if seedOnDisk, _ := seeded.Source.DiskPath(); seedOnDisk == onDisk {
			return h.Seed.ownSum(name)
		}
	}
	sum, err := file.Source.Sum()
	if err != nil {
		return "", err
	}
	if h.sums == nil {
		h.sums = map[string]string{}
	}
	h.sums[name] = sum.Hex()
	return h.sums[name], nil
}

const walSuffix = "-wal"

// sameFile takes a file that cannot be read for another, so that reading it reports the cause.
func sameFile(a, b *Home, name string) bool {
	first, err := a.sum(name)
	second, otherErr := b.sum(name)
	return first == second && cmp.Or(err, otherErr) == nil
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", document.MaxFileBytes>>20)

// isFault tells a failure to get a file's bytes from a reason that lies in those bytes.
func isFault(err error) bool {
	pathError := new(fs.PathError)
	return errors.As(err, &pathError) || errors.Is(err, ErrDamaged)
}

// size is 0 if there is no file, or if only reading it would tell.
func (h *Home) size(name string) int64 {
	file, _ := h.Files.Get(name)
	size, _ := file.Source.KnownSize()
	return size
}

func (h *Home) content(name string) ([]byte, error) {
	file, has := h.Files.Get(name)
	if !has {
		return nil, nil
	}
	data, err := file.Source.Read(document.MaxFileBytes)
	if errors.Is(err, tree.ErrTooLarge) {
		return nil, errTooLarge
	}
	return data, err
}

func (h *Home) read(name, format string, options document.Options) (*document.Document, error) {
	if name == snapshot.DconfDatabase && h.Dconf != nil {
		return &document.Document{Root: document.OfDconf(h.Dconf), Places: len(h.Dconf)}, nil
	} else if h.Seed != nil && sameFile(h, h.Seed, name) {
		return h.Seed.read(name, format, options)
	}
	key := strings.Join(append([]string{name, format}, options.Require...), "\n")
	if known, ok := h.documents[key]; ok {
		return known.Document, known.err
	}
	data, err := h.content(name)
	if err == nil {
		options.WAL, err = h.content(name + walSuffix)
	}
	if err != nil {
		return nil, err
	}
	read, err := document.Read(format, data, options)
	if err == nil && h.holdsEarlierWork(name) {
		seed, seedErr := h.Seed.read(name, format, options)
		start, startErr := h.Earlier.read(name, format, options)
		if seedErr == nil && startErr == nil {
			read.Root = Rebase(seed.Root, start.Root, read.Root)
		}
	}
	if h.documents == nil {
		h.documents = map[string]reading{}
	}
	// A reading that was cut short says nothing to a caller with other limits.
	if err == nil || options.MaxPlaces == 0 {
		h.documents[key] = reading{read, err}
	}
	return read, err
}

func (h *Home) holdsEarlierWork(name string) bool {
	return h.Earlier != nil && h.Seed.has(name) && h.Earlier.has(name) && !sameFile(h.Earlier, h.Seed, name) && !sameFile(h, h.Seed, name)
}

// detect reads a file in the first format that fits. The format is empty for a file that has none.
func (h *Home) detect(name string, options document.Options) (string, *document.Document, error) {
	formats := []string{"dconf"}
	if name != snapshot.DconfDatabase {
		data, err := h.content(name)
		if err != nil {
			return "", nil, err
		}
		formats = document.Detect(name, data, options.Require)
	}
	var first error
	for _, format := range formats {
		read, err := h.read(name, format, options)
		if err == nil {
			return format, read, nil
		} else if first = cmp.Or(first, err); document.IsPastLimit(err) {
			break
		}
	}
	return "", nil, first
}

func allNames(homes ...*Home) []string {
	names := map[string]bool{}
	for _, h := range homes {
		for _, name := range h.Files.Paths() {
			names[name] = true
		}
		if h.Dconf != nil {
			names[snapshot.DconfDatabase] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Size counts the cells, lines or values of a file. It is 0 for one that cannot be read.
func (h *Home) Size(name string) (count int) {
	if _, read, err := h.detect(name, document.Options{}); err == nil && read != nil {
		unmarked(read.Root).walk(nil, false, func(p *place, _ *address, _ bool) {
			if p.Kind != "part" && (p.Value != "" || p.Formula != "") {
				count++
			}
		})
	}
	return count
}
