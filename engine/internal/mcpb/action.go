package mcpb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/packages"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/project"
)

// spec is what rules/private/mcpb_bundle.bzl sends.
type spec struct {
	Name string `json:"name"`
	// Fields maps the dotted name of a manifest field to the attribute's value.
	Fields map[string]any `json:"fields"`
	// These are pairs because json.encode sorts a dict's keys.
	Tools       [][2]string `json:"tools"`
	UserConfig  [][2]string `json:"user_config"`
	ExtraFields string      `json:"extra_fields"`

	Version string `json:"version"`
	// LockPath is the path in its repository of the lock behind `packages`.
	LockPath string `json:"lock_path"`

	Exclude              tree.Patterns `json:"exclude"`
	Executables          tree.Patterns `json:"executables"`
	AllowSecrets         tree.Patterns `json:"allow_secrets"`
	DefaultExcludes      bool          `json:"default_excludes"`
	PruneDevDependencies bool          `json:"prune_dev_dependencies"`
	Compress             bool          `json:"compress"`
}

// BuildBundle is the builder of mcpb_bundle.
func BuildBundle(ctx context.Context, request *action.Request) (*action.Result, error) {
	var s spec
	if err := request.Spec(&s); err != nil {
		return nil, err
	}
	files, err := request.Set("srcs").Place()
	if err != nil {
		return nil, err
	}
	programs, err := placePrograms(request, s.Name, files)
	if err != nil {
		return nil, err
	}
	if err := s.readVersion(request.Set("version_from").Inputs); err != nil {
		return nil, err
	}
	manifestText, err := s.manifest(request.Set("manifest").Inputs, files, programs)
	if err != nil {
		return nil, err
	}
	fetched, err := s.openPackages(request)
	if err != nil {
		return nil, err
	}
	return Build(ctx, manifestText, files, Options{
		Exclude: s.Exclude, Executables: s.Executables, AllowSecrets: s.AllowSecrets,
		DefaultExcludes: s.DefaultExcludes, PruneDevDependencies: s.PruneDevDependencies, Store: !s.Compress,
		Version: s.Version, Packages: fetched, programs: programs.declared,
		Findings: request.Findings, Previous: request.Previous,
	})
}

func (s *spec) readVersion(from []action.Input) error {
	if len(from) == 0 {
		return nil
	} else if s.Version != "" {
		return errors.New("both `version` and `version_from` are set; keep one")
	}
	content, err := read(from[0].Name, from[0].Source(), manifest.MaxSize)
	if err == nil {
		s.Version, err = project.VersionOf(from[0].Name, content)
	}
	return err
}

func (s *spec) openPackages(request *action.Request) (*packages.Fetched, error) {
	folder := request.Set("packages").Inputs
	if len(folder) == 0 {
		return nil, nil
	}
	workspace, err := request.Set("workspace").Place()
	if err != nil {
		return nil, err
	}
	return packages.Open(folder[0].Path, workspace, path.Dir(s.LockPath))
}

// manifest takes the one manifest that the target has: its `manifest` file, its
// attributes, or a manifest.json among its files.
func (s *spec) manifest(named []action.Input, files *tree.Plan, programs programs) ([]byte, error) {
	hasFields := len(s.Fields)+len(s.Tools)+len(s.UserConfig)+len(s.ExtraFields) > 0
	packed, isPacked := files.Get(manifest.FileName)
	packedPath, _ := packed.Source.DiskPath()
	_, excluded := s.Exclude.Match(manifest.FileName)
	switch {
	case len(named) > 0 && hasFields:
		return nil, errors.New("both `manifest` and attributes for the manifest's fields are set; keep one or the other")
	case isPacked && !excluded && (hasFields || len(named) > 0 && named[0].Path != packedPath):
		return nil, fmt.Errorf("%s is among the files, and would be replaced by the target's own manifest; leave one of them out", manifest.FileName)
	case len(named) > 0:
		return readManifest(named[0].Source())
	case hasFields:
		return s.compose(programs)
	case isPacked:
		return readManifest(packed.Source)
	}
	for _, file := range files.Paths() {
		if strings.HasSuffix(file, "/"+manifest.FileName) && !strings.Contains(file, modules) {
			return nil, fmt.Errorf("%s must be at the top of the bundle, but is at %s; set strip_prefix to that folder", manifest.FileName, file)
		}
	}
	if s.Version != "" {
		return s.compose(programs) // compose says which attributes are missing.
	}
	return nil, errors.New("there is no manifest; set `manifest`, or `version`, `description`, `author` and `entry_point`")
}

func readManifest(source tree.Source) ([]byte, error) {
	return read(manifest.FileName, source, manifest.MaxSize)
}

func (s *spec) compose(programs programs) ([]byte, error) {
	document := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		manifest.SetField(document, name, s.Fields[name])
	}
	if s.Version != "" {
		document["version"] = s.Version
	}
	if len(s.Tools) > 0 {
		tools := make([]any, len(s.Tools))
		for i, pair := range s.Tools {
			tool := map[string]any{"name": pair[0]}
			if pair[1] != "" {
				tool["description"] = pair[1]
			}
			tools[i] = tool
		}
		document["tools"] = tools
	}
	var order []string
	for _, pair := range s.UserConfig {
		option, err := decodeObject(fmt.Sprintf("user_config[%q]", pair[0]), pair[1])
		if err != nil {
			return nil, err
		}
		manifest.Merge(document, map[string]any{"user_config": map[string]any{pair[0]: option}})
		order = append(order, pair[0])
	}
	if s.ExtraFields != "" {
		extra, err := decodeObject("extra_fields", s.ExtraFields)
		if err != nil {
			return nil, err
		}
		if clashes := manifest.Merge(document, extra); clashes != nil {
			return nil, fmt.Errorf("extra_fields repeats the field%s %s, set by an attribute; keep one of the two",
				text.Plural(len(clashes)), strings.Join(clashes, ", "))
		}
	}
	manifest.SetField(document, "name", s.Name)
	if len(programs.commands) > 0 {
		manifest.Merge(document, programs.fields())
	}
	if err := requireAttributes(document); err != nil {
		return nil, err
	}
	return manifest.Compose(document, order)
}

func requireAttributes(document map[string]any) error {
	server, _ := document["server"].(map[string]any)
	var missing []string
	for attribute, value := range map[string]any{
		"version": document["version"], "description": document["description"],
		"author": document["author"], "entry_point": server["entry_point"],
	} {
		if value == nil {
			missing = append(missing, "`"+attribute+"`")
		}
	}
	if missing == nil {
		return nil
	}
	slices.Sort(missing)
	return fmt.Errorf("a manifest made from attributes also needs %s", strings.Join(missing, ", "))
}

func decodeObject(attribute, encoded string) (map[string]any, error) {
	var object map[string]any
	if err := action.DecodeAttribute(encoded, &object); err != nil {
		return nil, fmt.Errorf("%s must be a JSON object, as json.encode({...}) makes: %w", attribute, err)
	}
	return object, nil
}
