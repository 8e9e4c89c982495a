package view

import (
	"archive/zip"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

func (l Limits) zipView(data []byte) Entry {
	members, err := unpack.OpenZip(data)
	if err != nil {
		return failed(Zip, "the zip directory is damaged")
	}
	count := len(members)
	members = members[:min(count, l.ZipEntries)]
	entry := Entry{Format: Zip, Truncated: count > l.ZipEntries}
	listed := make([]any, len(members))
	spent := 0
	for i, member := range members {
		var sum any
		var inner Entry
		if inner.Error = l.refusal(member, spent); inner.Error == "" {
			// A damaged member counts too, or a thousand of them could each inflate to the limit.
			spent += int(member.UncompressedSize64)
			unzipped, err := unpack.Unzip(member)
			content := []byte(unzipped)
			if err == nil {
				sum = tree.SumOf(content).Hex()
			}
			switch {
			case err != nil:
				inner.Error = "the member is damaged"
			case sniff.ByMagic(content) == Zip:
				inner = failed(Zip, "an archive inside an archive is not read")
			default:
				inner = l.ofContent(member.Name, content)
			}
			inner.measure("", "inflated bytes", len(content), l.inflationLimit(member.CompressedSize64))
		}
		for _, usage := range inner.Near {
			entry.measure(member.Name, usage.Unit, usage.Used, usage.Limit)
		}
		listed[i] = map[string]any{
			"name": member.Name, "size": float64(member.UncompressedSize64), "sha256": sum,
			"format": orNull(inner.Format), "view": inner.View, "view_error": orNull(inner.Error),
		}
	}
	entry.View = map[string]any{"entries": listed, "entry_count": float64(count), "truncated": entry.Truncated}
	entry.measure("", "zip members", count, l.ZipEntries)
	entry.measure("", "inflated bytes", spent, l.ZipBytes)
	return entry
}

func (l Limits) refusal(m *zip.File, spent int) string {
	switch {
	case m.Flags&1 != 0:
		return "the member is encrypted"
	case m.Method != zip.Store && m.Method != zip.Deflate:
		return fmt.Sprintf("the member uses compression method %d", m.Method)
	case m.UncompressedSize64 > uint64(l.InflatedBytes):
		return largerThan("the member", l.InflatedBytes)
	case m.UncompressedSize64 > m.CompressedSize64*uint64(l.Inflation):
		return fmt.Sprintf("the member inflates to more than %d times its size", l.Inflation)
	case spent+int(m.UncompressedSize64) > l.ZipBytes:
		return fmt.Sprintf("the members together are larger than %d MiB", l.ZipBytes>>20)
	}
	return ""
}
