package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

var (
	commentPattern     = regexp.MustCompile(`(?m)(^|[ \t])#.*$`)
	hashPattern        = regexp.MustCompile(`\s--hash[= ]\s*(\w+):(\w+)`)
	requirementPattern = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:===?\s*([\w.!+-]+)|@\s*(\S+[^;\s]))\s*(?:;(.*))?$`)
	optionPattern      = regexp.MustCompile(`^(-[a-z]|--[a-z-]+)[= ]?\s*(.*)$`)
)

// requirement is a line such as `name==1.0 ; marker --hash=sha256:...`. It names no
// file, so an index or the archives have to say which wheel each hash is.
type requirement struct {
	conditional
	digests []download.Digest
}

func requirementsNeeds(ctx context.Context, source string, options *Options) (needs, error) {
	var requirements []requirement
	var listed []conditional
	for line := range strings.Lines(strings.ReplaceAll(commentPattern.ReplaceAllString(source, ""), "\\\n", " ")) {
		r, err := parseRequirement(strings.TrimSpace(line), options.Index)
		if err != nil {
			return nil, err
		}
		if r.distribution != nil {
			requirements, listed = append(requirements, r), append(listed, r.conditional)
		}
	}
	if listed == nil {
		return nil, errors.New("it lists no package; export it again, or do without a lock if the server needs none")
	}
	return func(e environment) ([]*distribution, error) { return applicable(e, listed) },
		parallel.Try(len(requirements), download.Connections, func(i int) error {
			return options.Index.findWheels(ctx, requirements[i], options)
		})
}

// parseRequirement returns no distribution for a line that names none.
func parseRequirement(line string, index *Index) (r requirement, err error) {
	if option := optionPattern.FindStringSubmatch(line); option != nil {
		switch option[1] {
		case "-i", "--index-url":
			index.fromLock = os.ExpandEnv(option[2])
			return r, nil
		case "--extra-index-url":
			index.extra = append(index.extra, os.ExpandEnv(option[2]))
			return r, nil
		case "-e", "--editable":
			line = option[2]
		case "--require-hashes", "--only-binary", "--no-binary", "--prefer-binary", "--pre", "--trusted-host", "--no-index", "-f", "--find-links":
			return r, nil // The hashes have settled what these would decide.
		default:
			return r, fmt.Errorf("it has the option %s, but a lock must be one whole list; make one with `uv pip compile --generate-hashes`", option[1])
		}
	}
	if folder, marker, _ := strings.Cut(line, ";"); line == "" || path.Clean(strings.TrimSpace(folder)) == "." {
		return r, nil // A dot is the server itself.
	} else if strings.HasPrefix(line, ".") && !strings.Contains(folder, ".whl") {
		return requirement{conditional: conditional{&distribution{name: path.Base(folder), folder: strings.TrimSpace(folder)}, marker}}, nil
	}
	for _, hash := range hashPattern.FindAllStringSubmatch(line, -1) {
		digest, err := download.ParseDigest(hash[1], hash[2])
		if err != nil {
			return r, err
		}
		r.digests = append(r.digests, digest)
	}
	const wayOut = "make the file with `uv pip compile --generate-hashes --universal` or `pip-compile --generate-hashes`"
	match := requirementPattern.FindStringSubmatch(strings.TrimSpace(hashPattern.ReplaceAllString(line, "")))
	if match == nil {
		// What follows a colon may be an address with a password.
		start, _, _ := strings.Cut(strings.Fields(line)[0], ":")
		return r, fmt.Errorf("the requirement that starts with %q is not pinned as NAME==VERSION; %s", start, wayOut)
	}
	r.conditional = conditional{&distribution{name: NormalName(match[1]), version: match[2]}, match[4]}
	switch address := match[3]; {
	case strings.Contains(strings.Split(address, ":")[0], "+"):
		r.fromVCS = true
	case r.digests == nil:
		return r, errors.New(r.String() + " has no --hash, so nothing pins its files; " + wayOut)
	case address != "":
		r.wheels = []wheel{newWheel("", address, "", nil)}
		r.wheels[0].digest, r.digests = r.digests[0], nil
	}
	return r, nil
}
