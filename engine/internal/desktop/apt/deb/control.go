package deb

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const lowerAlphanumerics = "abcdefghijklmnopqrstuvwxyz0123456789"

// CheckName refuses what Debian policy does not allow as a package name.
func CheckName(name string) error {
	if len(name) < 2 || strings.IndexByte(lowerAlphanumerics, name[0]) < 0 || strings.Trim(name, lowerAlphanumerics+"+-.") != "" {
		return fmt.Errorf(`%q is not a Debian package name: two or more of a-z, 0-9, "+", "-" and ".", starting with a letter or digit`, name)
	}
	return nil
}

// CheckVersion refuses what is no Debian version, such as a pattern that apt would expand.
func CheckVersion(version string) error {
	if version == "" || version[0] < '0' || version[0] > '9' || strings.Trim(strings.ToLower(version), lowerAlphanumerics+"+-.:~") != "" {
		return fmt.Errorf("%q is not a Debian version; copy a whole one from `apt-cache policy`, such as 1:2.0-3build1", version)
	}
	return nil
}

// Relations splits a field such as Depends at its commas.
func Relations(field string) []string {
	var relations []string
	for relation := range strings.SplitSeq(field, ",") {
		if words := strings.Fields(relation); len(words) > 0 {
			relations = append(relations, strings.Join(words, " "))
		}
	}
	return relations
}

// NameIn is the first package that a relation names.
func NameIn(relation string) string {
	name := strings.TrimSpace(relation)
	if end := strings.IndexAny(name, "|(:[< \t\n"); end >= 0 {
		name = name[:end]
	}
	return strings.ToLower(name) // as dpkg does
}

// CheckRelations makes sure that each item is one relation, which starts with a package's name.
func CheckRelations(relations []string) error {
	for _, relation := range relations {
		if err := CheckName(NameIn(relation)); err != nil {
			return fmt.Errorf("in the relation %q, %w", relation, err)
		}
		if strings.Contains(relation, ",") {
			return fmt.Errorf("%q is several relations; list each on its own", relation)
		}
	}
	return nil
}

func parseControl(control string) (Package, error) {
	stanzas, err := ParseStanzas(strings.TrimSpace(control))
	if err != nil {
		return Package{}, fmt.Errorf("the package's control file has %w", err)
	} else if len(stanzas) == 0 {
		return Package{}, errors.New("the package's control file must have one word as its Package")
	}
	field := func(name string) string { return strings.TrimSpace(stanzas[0][strings.ToLower(name)]) }
	for _, required := range []string{"Package", "Version", "Architecture"} {
		if len(strings.Fields(field(required))) != 1 {
			return Package{}, fmt.Errorf("the package's control file must have one word as its %s", required)
		}
	}
	pkg := Package{
		Name: strings.ToLower(field("Package")), Version: field("Version"), Architecture: field("Architecture"),
		Depends: Relations(field("Depends")), PreDepends: Relations(field("Pre-Depends")),
	}
	return pkg, cmp.Or(CheckName(pkg.Name), CheckRelations(pkg.Depends), CheckRelations(pkg.PreDepends))
}
