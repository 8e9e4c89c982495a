package agentenv

import "path/filepath"

// Prompts gives a function that reads the prompt of each task of a bundle.
func Prompts(bundle string) (func(task string) (string, error), error) {
	entries, err := ReadEntries(bundle)
	ofOwnStarts := map[string]string{}
	for _, entry := range entries {
		if entry.Prompt != "" {
			ofOwnStarts[entry.Name] = entry.Prompt
		}
	}
	return func(task string) (string, error) {
		if prompt, isKnown := ofOwnStarts[task]; isKnown {
			return prompt, nil
		}
		return readPrompt(filepath.Join(bundle, stepsPath(task)))
	}, err
}
