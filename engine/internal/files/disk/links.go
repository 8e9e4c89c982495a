package disk

import (
	"context"
	"os"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// minLinkedBytes keeps small files, which save little, independent of each other.
const minLinkedBytes = 64 << 10

// sourceKey tells that two sources are the same without reading them. One of its fields is set.
type sourceKey struct {
	sum  tree.Sum
	path string
}

func keyOf(content tree.Source) (sourceKey, bool) {
	if sum, isKnown := content.KnownSum(); isKnown {
		return sourceKey{sum: sum}, true
	}
	path, isOnDisk := content.DiskPath()
	return sourceKey{path: path}, isOnDisk
}

// originals holds the large files of an artifact that have been written, each with its path on the disk.
type originals map[sourceKey]tree.Item

func (o originals) linkOrWrite(ctx context.Context, path string, content tree.Source, options Options) (tree.Item, error) {
	key, hasKey := keyOf(content)
	// A file system may have no links, or allow a file only so many. A new copy then becomes the original.
	if original, has := o[key]; has && os.Link(original.Path, path) == nil {
		return original, nil
	}
	item, err := writeFile(ctx, path, content, options)
	if options.LinkCopies && hasKey && item.Size >= minLinkedBytes {
		item.Path = path
		o[key] = item
	}
	return item, err
}
