package diff

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/view"
)

// file explains two files whose bytes differ, with at least one difference.
func (d *differ) file(path string, before, after file) error {
	if err := d.ctx.Err(); err != nil {
		return err
	}
	if d.documents(path, before, after, viewedFormats) {
		return nil
	}
	if compared, err := d.archives(path, before.source(), after.source()); compared || err != nil {
		return err
	}
	a, b := view.Describe(before.plan, before.name), view.Describe(after.plan, after.name)
	// A file that is too large for a view can still be read as a document.
	if (a.Error+b.Error != "" || a.Truncated || b.Truncated) && d.documents(path, before, after, nil) {
		return nil
	}
	viewed := a.Error == "" && b.Error == "" && a.Format != view.Binary
	if viewed && a.Format == b.Format {
		if changes := Views(a, b); len(changes) > 0 {
			d.found = append(d.found, Difference{Path: path, Kind: Changed, Detail: a.Format, Changes: changes})
			return nil
		}
	}
	where, err := firstDifference(before.source(), after.source())
	if err != nil {
		return err
	}
	switch {
	case a.Format != b.Format && a.Format != "" && b.Format != "":
		d.add(path, Format, "%s -> %s; %s", a.Format, b.Format, where)
	case a.Error != "" || b.Error != "":
		d.add(path, Changed, "%s; %s", firstError(a, b), where)
	default:
		kind, why := equalViews(a, before.source(), after.source())
		d.add(path, kind, "%s; %s", why, where)
	}
	return nil
}

func firstError(a, b view.Entry) string {
	if a.Error != "" {
		return "no view of the first: " + a.Error
	}
	return "no view of the second: " + b.Error
}

// equalViews names what the views of two files leave out.
func equalViews(entry view.Entry, before, after tree.Source) (Kind, string) {
	// Both were read just now, and are within the limit.
	a, _ := before.Read(view.MaxFileBytes)
	b, _ := after.Read(view.MaxFileBytes)
	a, b = gunzipped(a), gunzipped(b)
	if bytes.Equal(a, b) {
		return Bytes, "only the gzip header or compression differs"
	}
	if x, err := text.Decode(a); err == nil {
		if y, err := text.Decode(b); err == nil {
			first, second := text.Newlines(string(x)), text.Newlines(string(y))
			switch {
			case bytes.Equal(x, y):
				return Bytes, "only the encoding or byte order mark differs"
			case first == second:
				return Bytes, "only the line endings differ"
			case strings.TrimSuffix(first, "\n") == strings.TrimSuffix(second, "\n"):
				return Bytes, "only the final line break differs"
			}
		}
	}
	switch {
	case entry.Format == view.Binary:
		return Changed, view.Binary
	case entry.Truncated:
		return Changed, "the " + entry.Format + " views are equal as far as they go, but truncated"
	case entry.Format == view.SQLite:
		return Bytes, "the tables are equal, so the difference is in the schema, indexes, free pages or counters"
	case entry.Format == view.XML || entry.Format == view.JSON || entry.Format == view.KeyFile:
		return Bytes, "the " + entry.Format + " views are equal, so the difference is in spacing, order, spelling or comments"
	}
	return Bytes, "the " + entry.Format + " views are equal"
}

func gunzipped(data []byte) []byte {
	if content, err := view.Gunzip(data); err == nil {
		return content
	}
	return data
}

// firstDifference counts bytes and lines from 1, as cmp does.
func firstDifference(before, after tree.Source) (string, error) {
	var readers [2]*bufio.Reader
	for i, source := range []tree.Source{before, after} {
		opened, err := source.Open()
		if err != nil {
			return "", err
		}
		defer opened.Close()
		readers[i] = bufio.NewReaderSize(opened, 64<<10)
	}
	offset, line := int64(1), 1
	for {
		var chunks [2][]byte
		for i, reader := range readers {
			var err error
			if chunks[i], err = reader.Peek(reader.Size()); err != nil && !errors.Is(err, io.EOF) {
				return "", err
			}
		}
		shared := len(chunks[0])
		if !bytes.Equal(chunks[0], chunks[1]) {
			for shared = 0; shared < min(len(chunks[0]), len(chunks[1])) && chunks[0][shared] == chunks[1][shared]; {
				shared++
			}
		}
		offset, line = offset+int64(shared), line+bytes.Count(chunks[0][:shared], []byte("\n"))
		if shared < readers[0].Size() {
			return fmt.Sprintf("first at byte %d, line %d", offset, line), nil
		}
		for _, reader := range readers {
			_, _ = reader.Discard(shared) // it was just peeked
		}
	}
}
