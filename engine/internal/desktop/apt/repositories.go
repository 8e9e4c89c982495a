package apt

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// addRepositories declares each recorded repository that the computer can use,
// and says what is wrong with each of the others.
func (r *recorded) addRepositories() (refusals []string, err error) {
	var supplied []string
	for i := range r.pkg.AptRepositories {
		repository := &r.pkg.AptRepositories[i]
		if slices.ContainsFunc([]string{capture.Text(repository.URI), repository.RepoURI, repository.Source}, hasCredentials) {
			// Such a capture also lists that repository's libraries as installable, so it cannot be mended.
			return nil, errors.New("the capture is from a time when a repository's user name and password were recorded, " +
				"and it holds some; delete it and record again")
		}
		source, refusal := r.sourceOf(repository)
		if refusal == nil {
			if source.Key, err = readKey(r.Content(repository.SigningKey.SHA256)); err != nil {
				return nil, fmt.Errorf("the signing key of %s: %w", source.URI, err)
			}
			refusal = r.install.addSource(source)
		}
		if refusal == nil {
			supplied = append(supplied, repository.Supplies...)
			continue
		}
		name := "a repository"
		if source.URI != "" && !repository.URICredentialsRemoved {
			name = "the repository " + source.URI
		}
		refusals = append(refusals, fmt.Sprintf("%s is unusable, because %v", name, refusal))
		r.unavailable = append(r.unavailable, repository.Supplies...)
	}
	r.unavailable = text.Without(r.unavailable, supplied)
	return text.Unique(refusals), nil
}

// sourceOf describes a repository, and says why the computer cannot use it, if so. Where
// the capture has both, the address that apt used wins over the one in its sources file.
func (r *recorded) sourceOf(repository *capture.AptRepository) (Source, error) {
	source := Source{
		URI:        cmp.Or(repository.RepoURI, capture.Text(repository.URI)),
		Suite:      cmp.Or(repository.RepoSuite, capture.Text(repository.Suite)),
		Components: repository.Components,
	}
	if repository.RepoComponents != nil {
		source.Components = repository.RepoComponents
	}
	if release := capture.Text(repository.Release); isRelease(release) {
		source.Release = release
	}
	switch address, _ := url.Parse(source.URI); {
	case repository.URICredentialsRemoved:
		return source, errors.New("it needs a user name or password, which no bundle holds")
	case address != nil && address.Hostname() == "esm.ubuntu.com":
		return source, errors.New("it is part of Ubuntu Pro, to which the computer has no subscription")
	case source.URI == "" || source.Suite == "":
		return source, errors.New("the recording found no sources entry for it")
	case repository.SigningKey == nil:
		return source, fmt.Errorf("its signing key was not verified (%s)", Redact(cmp.Or(repository.SigningKeyReason, "no reason was recorded")))
	case !r.admitsMachine(repository.Architectures):
		return source, fmt.Errorf("its arch= option leaves out %s", r.Host.DebianArchitecture())
	}
	return source, source.check()
}

// admitsMachine reports whether a repository's arch= option includes the recording
// machine. A machine that is neither amd64 nor arm64 passes, since findSupplier
// refuses it with a clearer message.
func (r *recorded) admitsMachine(filter []string) bool {
	machine := r.Host.DebianArchitecture()
	return len(filter) == 0 || machine == "" || slices.Contains(filter, machine) ||
		slices.Contains(filter, "all") && capture.Text(r.pkg.Architecture) == "all"
}
