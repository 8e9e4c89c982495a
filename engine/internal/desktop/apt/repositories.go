package apt

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

// addRepositories declares each recorded repository that the computer can use,
// and says what is wrong with each of the others.
func (r *recorded) addRepositories() (refusals []string, err error) {
	var supplied []string
	for i := range r.pkg.AptRepositories {
		repository := &r.pkg.AptRepositories[i]
		if slices.ContainsFunc([]string{capture.Text(repository.URI), repository.RepoURI, repository.Source}, hasCredentials) {
			// Such a capture took the libraries of that repository for installable.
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
		r.stranded = append(r.stranded, repository.Supplies...)
	}
	r.stranded = slices.DeleteFunc(r.stranded, func(name string) bool { return slices.Contains(supplied, name) })
	return unique(refusals), nil
}

// sourceOf prefers what apt really used to what its sources file said.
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
	case !r.admitsHost(repository.Architectures):
		return source, fmt.Errorf("its arch= option leaves out %s", r.Host.DebianArchitecture())
	}
	return source, source.check()
}

// admitsHost leaves a host that the computer does not come in to a later, clearer refusal.
func (r *recorded) admitsHost(filter []string) bool {
	host := r.Host.DebianArchitecture()
	return len(filter) == 0 || host == "" || slices.Contains(filter, host) ||
		slices.Contains(filter, "all") && capture.Text(r.pkg.Architecture) == "all"
}
