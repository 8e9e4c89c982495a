package view

import (
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

func (l Limits) gzipView(name string, data []byte) Entry {
	var entry Entry
	if content, err := l.gunzip(data); err != nil {
		entry = failed("", err.Error())
	} else {
		entry = l.ofContent(name, content)
		entry.measure("", "inflated bytes", len(content), l.inflationLimit(uint64(len(data))))
	}
	entry.Compression = Gzip
	return entry
}

func (l Limits) inflationLimit(compressed uint64) int {
	return int(min(min(compressed, uint64(l.InflatedBytes))*uint64(l.Inflation), uint64(l.InflatedBytes)))
}

// Gunzip gives the content of a gzip file, within the limits of a view.
func Gunzip(data []byte) ([]byte, error) { return DataGet.gunzip(data) }

func (l Limits) gunzip(data []byte) ([]byte, error) {
	content, err := unpack.Gunzip(data, l.inflationLimit(uint64(len(data))))
	if errors.Is(err, tree.ErrTooLarge) {
		return nil, fmt.Errorf("the gzip stream inflates to more than %d MiB or %d times its size", l.InflatedBytes>>20, l.Inflation)
	} else if err != nil {
		return nil, errors.New("the gzip stream is damaged")
	}
	return content, nil
}
