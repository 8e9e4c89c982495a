package dpkg

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

// withoutCredentials removes the user and password from a text that starts with a URI.
func withoutCredentials(text string) string {
	scheme, rest, ok := strings.Cut(text, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/ ")]
	if at := strings.LastIndexByte(authority, '@'); ok && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return text
}

// packageLists is apt's downloaded indexes, by the line that `apt-cache policy` names them with.
type packageLists map[string]deb.Stanza

func readPackageLists(ctx context.Context) (packageLists, error) {
	printed, err := output(ctx, "apt-get", "indextargets", "Created-By: Packages")
	lists := packageLists{}
	indexes, _ := deb.ParseStanzas(printed)
	for _, index := range indexes {
		lists[withoutCredentials(index["description"])] = index
	}
	return lists, err
}

// offer lists the sources from which apt could get a package: the installed version, or any.
type offer struct{ installed, anyVersion []string }

func readOffers(ctx context.Context, packages ...string) (map[string]*offer, error) {
	printed, err := output(ctx, "apt-cache", append([]string{"policy", "--"}, packages...)...)
	return parsePolicy(printed), err
}

func parsePolicy(printed string) map[string]*offer {
	offers := map[string]*offer{}
	current, inInstalled := new(offer), false
	for line := range strings.Lines(printed) {
		line = strings.TrimRight(line, "\n")
		_, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case !strings.HasPrefix(line, " "):
			current = new(offer)
			offers[apt.WithoutArchitecture(line)] = current
		case strings.HasSuffix(line, " Packages"):
			source = withoutCredentials(source)
			current.anyVersion = append(current.anyVersion, source)
			if inInstalled {
				current.installed = append(current.installed, source)
			}
		case !strings.HasPrefix(source, "/"):
			inInstalled = strings.HasPrefix(line, " *** ")
		}
	}
	return offers
}

func (lists packageLists) isArchive(source string) bool {
	return apt.IsArchiveSource(source, lists[source]["origin"])
}

// isDistribution reports whether a source is the archive of a distribution. Its
// packages are built against that release's libraries, so it is no vendor.
func (lists packageLists) isDistribution(source string) bool {
	origin := lists[source]["origin"]
	return origin == "Ubuntu" || origin == "Debian" || strings.HasPrefix(origin, "Debian ") || origin != "" && strings.EqualFold(origin, distributionID())
}

func distributionID() string {
	release, _ := os.ReadFile("/etc/os-release")
	for line := range strings.Lines(string(release)) {
		if id, ok := strings.CutPrefix(line, "ID="); ok {
			return strings.Trim(id, "\"\n")
		}
	}
	return ""
}

func addSources(ctx context.Context, facts *capture.Package, owner string, query Query) error {
	lists, err := readPackageLists(ctx)
	if err != nil {
		return err
	}
	offers, err := readOffers(ctx, owner)
	if err != nil {
		return err
	}
	facts.PackageListsPresent = new(len(lists) > 0)
	facts.Sources = cmp.Or(offers[*facts.Name], new(offer)).installed
	facts.SourceOrigins, facts.AptRepositories = []*string{}, []capture.AptRepository{}
	for _, source := range facts.Sources {
		origin := lists[source]["origin"]
		facts.SourceOrigins = append(facts.SourceOrigins, capture.OrNull(origin))
		if origin != "Ubuntu" {
			facts.AptRepositories = append(facts.AptRepositories, lists.repository(ctx, source, query.KeepKey))
		}
	}
	// A vendor's Depends field is often incomplete, so its program's libraries are looked up.
	var libraries []string
	if !slices.ContainsFunc(facts.Sources, lists.isDistribution) {
		libraries = findLibraries(ctx, facts, query.Program)
	}
	return lists.sortByAvailability(ctx, facts, libraries)
}

// sortByAvailability works out which further packages the computer could install.
func (lists packageLists) sortByAvailability(ctx context.Context, facts *capture.Package, libraries []string) error {
	wanted := slices.Clone(libraries)
	if facts.ExecutablePackage != "" {
		wanted = append(wanted, facts.ExecutablePackage)
	}
	if len(wanted) == 0 {
		return nil
	}
	offers, err := readOffers(ctx, wanted...)
	if err != nil {
		return err
	}
	for i, name := range wanted {
		switch installable := lists.supply(facts, name, cmp.Or(offers[name], new(offer)).anyVersion); {
		case i == len(libraries) && !installable:
			facts.ExecutablePackageReason = fmt.Sprintf("neither the Ubuntu 24.04 archive nor a verified repository offers %s", name)
		case i == len(libraries):
		case installable:
			facts.LibraryPackages = append(facts.LibraryPackages, name)
		default:
			facts.UninstallableLibraries = append(facts.UninstallableLibraries, name)
		}
	}
	return nil
}

// supply reports whether the archive or a verified repository offers a package. It
// adds the package to the Supplies of each such repository.
func (lists packageLists) supply(facts *capture.Package, name string, sources []string) (installable bool) {
	if slices.ContainsFunc(sources, lists.isArchive) {
		return true
	}
	for i := range facts.AptRepositories {
		repository := &facts.AptRepositories[i]
		offered := slices.ContainsFunc(sources, func(source string) bool { return sameEntry(lists[source], lists[repository.Source]) })
		if offered && repository.SigningKey != nil && !repository.URICredentialsRemoved {
			repository.Supplies, installable = append(repository.Supplies, name), true
		}
	}
	return installable
}

func sameEntry(a, b deb.Stanza) bool {
	return a["sourcesentry"] == b["sourcesentry"] && a["repo-uri"] == b["repo-uri"] && a["release"] == b["release"]
}
