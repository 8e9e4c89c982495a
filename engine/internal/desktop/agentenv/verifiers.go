package agentenv

import "path/filepath"

// Verifiers maps each graded task of the bundle in a folder to the path of its verify.py.
func Verifiers(bundle string) (map[string]string, error) {
	names, err := namesIn(bundle)
	paths := map[string]string{}
	for _, name := range names {
		paths[name] = filepath.Join(bundle, verifierPath(name))
	}
	return paths, err
}
