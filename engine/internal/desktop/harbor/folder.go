package harbor

import (
	"archive/tar"
	"embed"
	"io"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

//go:embed image
var imageFiles embed.FS

// shipped undoes the CRLF that a checkout on Windows may have given an embedded file.
func shipped(code string) tree.Source { return tree.Text(text.Newlines(code)) }

func embedded(name string) string {
	content, err := imageFiles.ReadFile("image/" + name)
	if err != nil {
		panic(err) // The names are constants.
	}
	return text.Newlines(string(content))
}

// folder is files by their path within it.
type folder map[string]tree.Source

func (f folder) addEmbedded(prefix string, names ...string) {
	for _, name := range names {
		f[prefix+name] = tree.Text(embedded(name))
	}
}

func (f folder) addTo(plan *tree.Plan, prefix string) error {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if err := plan.Add(prefix+path, f[path], prefix+path); err != nil {
			return err
		}
	}
	return nil
}

// tarOf makes one file of many. Harbor and its back ends leave out files by their names,
// such as *~ and .git, and one file is also much cheaper to share among tasks.
func tarOf(files *tree.Plan) tree.Source {
	return tree.Stream(func(w io.Writer) error {
		archive := tar.NewWriter(w)
		for _, file := range files.Entries() {
			size, err := sizeOf(file.Source)
			if err != nil {
				return err
			}
			// GNU's format holds a name as its bytes, so no locale takes part in unpacking it.
			if err := archive.WriteHeader(&tar.Header{Format: tar.FormatGNU, Typeflag: tar.TypeReg, Name: file.Path, Size: size, Mode: 0o644}); err != nil {
				return err
			}
			if err := file.Source.Copy(archive); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func sizeOf(source tree.Source) (int64, error) {
	if size, isKnown := source.KnownSize(); isKnown {
		return size, nil
	}
	var size byteCount
	err := source.Copy(&size)
	return int64(size), err
}

type byteCount int64

func (c *byteCount) Write(data []byte) (int, error) {
	*c += byteCount(len(data))
	return len(data), nil
}
