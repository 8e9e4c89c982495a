package view

import (
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Describe is Read for people and not for checks: it also opens a dconf
// database, whose view has the shape of a key file's.
func Describe(files *tree.Plan, path string) Entry {
	entry := Read(files, path)
	if entry.Format != Binary || entry.Compression != "" {
		return entry
	}
	file, _ := files.Get(path)
	data, err := file.Source.Read(int64(DataGet.FileBytes))
	if err != nil || sniff.ByMagic(data) != Dconf {
		return entry
	}
	values, err := dconf.Keys(data)
	if err != nil {
		return failed(Dconf, err.Error())
	}
	groups := map[string]any{}
	for key, value := range values {
		group, name := dconf.Split(key)
		if groups[group] == nil {
			groups[group] = map[string]any{}
		}
		groups[group].(map[string]any)[name] = value
	}
	return Entry{Format: Dconf, View: map[string]any{"groups": groups}}
}
