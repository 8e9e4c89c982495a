package apt

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
)

// ReplaceScriptFile is the name under which ReplaceScript ships.
const ReplaceScriptFile = "replace-depends.sh"

// ReplaceScript gives a downloaded .deb file other dependencies. Its arguments are
// the file and File.DependsField.
//
//go:embed replace-depends.sh
var ReplaceScript string

// t64Names has the libraries that were renamed when time_t grew to 64 bits, and
// that vendors' packages commonly still ask for by their old names. The new
// package provides the old name. That is not enough for libasound2, which an
// emulation of OSS provides too, so that apt refuses the name or picks the emulation.
var t64Names = map[string]string{
	"libarchive13": "libarchive13t64", "libasound2": "libasound2t64", "libatk-bridge2.0-0": "libatk-bridge2.0-0t64",
	"libatk1.0-0": "libatk1.0-0t64", "libatspi2.0-0": "libatspi2.0-0t64", "libcups2": "libcups2t64",
	"libcurl3-gnutls": "libcurl3t64-gnutls", "libcurl4": "libcurl4t64", "libelf1": "libelf1t64",
	"libevent-2.1-7": "libevent-2.1-7t64", "libfuse2": "libfuse2t64", "libglib2.0-0": "libglib2.0-0t64",
	"libgnutls30": "libgnutls30t64", "libgtk-3-0": "libgtk-3-0t64", "libgtk2.0-0": "libgtk2.0-0t64",
	"libmagic1": "libmagic1t64", "libminizip1": "libminizip1t64", "libpcap0.8": "libpcap0.8t64",
	"libpng16-16": "libpng16-16t64", "libqt5core5a": "libqt5core5t64", "libqt5dbus5": "libqt5dbus5t64",
	"libqt5gui5": "libqt5gui5t64", "libqt5network5": "libqt5network5t64", "libqt5widgets5": "libqt5widgets5t64",
	"libreadline8": "libreadline8t64", "libssl3": "libssl3t64", "libuv1": "libuv1t64", "libxt6": "libxt6t64",
}

// DependsField is the file's relations, as a control file has them.
func (f *File) DependsField() string { return strings.Join(f.Relations, ", ") }

// namesOnNoble lists the packages that Ubuntu 24.04 has for the file's relations.
func (f *File) namesOnNoble() []string {
	names := make([]string, len(f.Relations))
	for i, relation := range f.Relations {
		names[i] = deb.NameIn(relation)
		if renamed, ok := t64Names[names[i]]; ok {
			names[i] = renamed
		}
	}
	return names
}

// t64Patterns asks apt for the renamed libraries among the file's relations. A
// pattern that matches nothing is no error, so they suit older releases too.
func (f *File) t64Patterns() []string {
	var patterns []string
	for _, relation := range f.Relations {
		if renamed, ok := t64Names[deb.NameIn(relation)]; ok {
			patterns = append(patterns, "?exact-name("+renamed+")")
		}
	}
	return patterns
}

// replace changes each relation that names a key to the key's value, or drops it if that is empty.
func (f *File) replace(replacements map[string]string) error {
	original := slices.Clone(f.Relations)
	for _, old := range slices.Sorted(maps.Keys(replacements)) {
		replacement, found := replacements[old], false
		if err := deb.CheckName(replacement); err != nil && replacement != "" {
			return fmt.Errorf(`%w; write "" to drop the dependency on %s`, err, old)
		}
		for i, relation := range original {
			if slices.ContainsFunc(strings.Split(relation, "|"), func(choice string) bool { return deb.NameIn(choice) == old }) {
				f.Relations[i], found = replacement, true
			}
		}
		if !found {
			return fmt.Errorf("the file does not depend on %q, but on %s; correct the name or remove it", old, strings.Join(original, ", "))
		}
		f.Replaced = true
	}
	f.Relations = slices.DeleteFunc(f.Relations, func(relation string) bool { return relation == "" })
	return nil
}
