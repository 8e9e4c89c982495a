package dpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

func (lists packageLists) repository(ctx context.Context, source string, keep func([]byte) (string, error)) capture.AptRepository {
	repository := capture.AptRepository{Source: source}
	index := lists[source]
	file, entry, err := readEntry(index["sourcesentry"])
	if err == nil {
		uri := withoutCredentials(index["repo-uri"])
		repository.SourcesFile, repository.URI = &file, new(strings.TrimSuffix(uri, "/"))
		// apt calls the suite "/" of a flat repository "".
		repository.Suite = new(cmp.Or(index["release"], "/"))
		repository.Release = capture.OrNull(cmp.Or(index["suite"], index["codename"]))
		repository.Components, repository.Architectures = strings.Fields(entry["components"]), strings.Fields(entry["architectures"])
		repository.URICredentialsRemoved = uri != index["repo-uri"] ||
			slices.ContainsFunc(strings.Fields(entry["uris"]), func(written string) bool { return withoutCredentials(written) != written })
	}
	switch origin := index["origin"]; {
	case err != nil:
	case lists.isDistribution(source):
		err = fmt.Errorf("it is the archive of %s, whose packages are not built for Ubuntu 24.04", origin)
	case strings.HasPrefix(origin, "UbuntuESM") || strings.Contains(source, "://esm.ubuntu.com/"):
		err = errors.New("it is an Ubuntu Pro repository, which needs this machine's subscription")
	default:
		repository.SigningKey, err = findSigningKey(ctx, index, entry["signed-by"], keep)
	}
	if err != nil {
		repository.SigningKeyReason = err.Error()
	}
	return repository
}

// readEntry reads what apt calls "<file>:<n>": a line of a .list file or a stanza of a .sources file.
func readEntry(place string) (string, deb.Stanza, error) {
	colon := max(strings.LastIndexByte(place, ':'), 0)
	file := place[:colon]
	n, _ := strconv.Atoi(strings.TrimPrefix(place[colon:], ":"))
	content, _ := os.ReadFile(file)
	var entries []deb.Stanza
	if strings.HasSuffix(file, ".sources") {
		entries, _ = deb.ParseStanzas(string(content)) // apt has accepted the file.
	} else {
		for line := range strings.Lines(string(content)) {
			entries = append(entries, parseListLine(line))
		}
	}
	if n < 1 || n > len(entries) || entries[n-1]["uris"] == "" {
		return "", nil, errors.New("the entry in apt's sources that configures it could not be read")
	}
	return file, entries[n-1], nil
}

// parseListLine reads `deb [option=a,b ...] uri suite component...`.
func parseListLine(line string) deb.Stanza {
	line, _, _ = strings.Cut(line, "#")
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "deb")
	if !ok {
		return nil
	}
	entry := deb.Stanza{}
	if bracketed, ok := strings.CutPrefix(strings.TrimSpace(rest), "["); ok {
		var options string
		options, rest, _ = strings.Cut(bracketed, "]")
		for option := range strings.FieldsSeq(options) {
			name, value, _ := strings.Cut(option, "=")
			if name == "arch" {
				name = "architectures"
			}
			entry[name] = strings.ReplaceAll(value, ",", " ")
		}
	}
	if words := strings.Fields(rest); len(words) >= 2 {
		entry["uris"], entry["components"] = words[0], strings.Join(words[2:], " ")
	}
	return entry
}
