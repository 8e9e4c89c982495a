package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// checkShape holds a document to the schema of the version that it declares, and returns that.
func checkShape(value any) (string, error) {
	document, ok := value.(map[string]any)
	if !ok {
		return "", errors.New("it must be a JSON object")
	}
	var findings finding.List
	schema().check(&findings, "", document)

	lowest, reason := lowestFormat(document)
	current, _ := document["manifest_version"].(string)
	older, hasOlder := document["dxt_version"].(string)
	_, hasCurrent := document["manifest_version"]
	switch format := cmp.Or(current, older); {
	case format == "":
		findings.Faultf("manifest_version must be given as a string; %q fits this manifest", lowest)
	case hasCurrent && hasOlder && current != older:
		findings.Faultf("manifest_version %q and dxt_version %q disagree; remove dxt_version", current, older)
	case !slices.Contains(formats, format):
		findings.Faultf("manifest_version %q is not one of %s; %q fits this manifest", format, strings.Join(formats, ", "), lowest)
	case format < lowest:
		findings.Faultf("%s is not part of manifest_version %q; raise that to %q", reason, format, lowest)
	}
	return cmp.Or(current, older), findings.Faults()
}

// check reports where value, which lies at the dotted path, departs from the shape.
func (s *shape) check(findings *finding.List, path string, value any) {
	if wanted := s.mismatch(value); wanted != "" {
		shown, _ := json.Marshal(value)
		findings.Faultf("%s must be %s, not %.80s", path, wanted, shown)
		return
	}
	switch s.kind {
	case kindList:
		for i, element := range value.([]any) {
			s.element.check(findings, fmt.Sprintf("%s[%d]", path, i), element)
		}
	case kindMap:
		members := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			s.element.check(findings, path+"."+key, members[key])
		}
	case kindObject:
		s.checkFields(findings, path, value.(map[string]any))
	}
}

func (s *shape) checkFields(findings *finding.List, path string, members map[string]any) {
	if path != "" {
		path += "."
	}
	for _, field := range s.fields {
		if value, present := members[field.name]; present {
			field.shape.check(findings, path+field.name, value)
		} else if field.required {
			findings.Faultf("%s%s is missing", path, field.name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		switch {
		case slices.Contains(s.names(), key):
		case path == "":
			findings.Faultf(`%q is not a manifest field, and hosts refuse it; mend the name, or move custom data to "_meta"`, key)
		default:
			findings.Faultf("%s%s is not a manifest field, and hosts refuse it; the fields there are %s",
				path, key, strings.Join(s.names(), ", "))
		}
	}
}

func (s *shape) names() []string {
	names := make([]string, len(s.fields))
	for i, field := range s.fields {
		names[i] = field.name
	}
	return names
}

// mismatch says what value should have been, or nothing when it fits.
func (s *shape) mismatch(value any) string {
	text, isText := value.(string)
	_, isNumber := value.(json.Number)
	_, isBoolean := value.(bool)
	list, isList := value.([]any)
	_, isObject := value.(map[string]any)
	isNotText := func(element any) bool { _, ok := element.(string); return !ok }
	switch {
	case s.choices != nil && !slices.Contains(s.choices, text):
		return "one of " + strings.Join(s.choices, ", ")
	case s.valid != nil && !s.valid(text):
		return s.wanted
	case s.kind == kindString && !isText:
		return "a string"
	case s.kind == kindNumber && !isNumber:
		return "a number"
	case s.kind == kindBoolean && !isBoolean:
		return "true or false"
	case s.kind == kindList && !isList:
		return "a list"
	case s.kind == kindMap && !isObject:
		return "an object"
	case s.kind == kindObject && !isObject:
		return "an object with " + strings.Join(s.names(), ", ")
	case s.kind == kindDefault && (value == nil || isObject || slices.ContainsFunc(list, isNotText)):
		return "a string, a number, a boolean or a list of strings"
	}
	return ""
}
