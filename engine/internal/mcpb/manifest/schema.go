package manifest

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// formats lists the manifest versions, oldest first. They sort as text.
var formats = []string{"0.1", "0.2", "0.3", "0.4"}

type kind int

const (
	kindString kind = iota
	kindNumber
	kindBoolean
	kindList
	kindObject // with fixed fields
	kindMap    // with any keys
	kindDefault
	kindAny
)

// shape is what a value must look like.
type shape struct {
	kind    kind
	fields  []field // of an object, in the order in which they are written
	element *shape  // of a list or a map
	choices []string
	valid   func(string) bool
	wanted  string // what valid accepts
}

type field struct {
	name     string
	shape    *shape
	required bool
	since    string // the first version that has it
}

func object(fields ...field) *shape          { return &shape{kind: kindObject, fields: fields} }
func listOf(element *shape) *shape           { return &shape{kind: kindList, element: element} }
func mapOf(element *shape) *shape            { return &shape{kind: kindMap, element: element} }
func oneOf(choices ...string) *shape         { return &shape{choices: choices} }
func required(name string, of *shape) field  { return field{name: name, shape: of, required: true} }
func optional(name string, of *shape) field  { return field{name: name, shape: of} }
func since(format string, added field) field { added.since = format; return added }

func matching(pattern, wanted string) *shape {
	return &shape{wanted: wanted, valid: regexp.MustCompile(pattern).MatchString}
}

func isURL(s string) bool {
	// Hosts take a stray % or space after the host name, which Go's parser does not.
	parsed, err := url.Parse(strings.ReplaceAll(strings.TrimSpace(s), "%", "%25"))
	return err == nil && parsed.Scheme != "" && (parsed.Host != "" || !strings.HasPrefix(parsed.Scheme, "http"))
}

var schema = sync.OnceValue(func() *shape {
	text, number, boolean := &shape{}, &shape{kind: kindNumber}, &shape{kind: kindBoolean}
	address := &shape{valid: isURL, wanted: "a URL such as https://example.com"}
	email := matching(`^([\w'+-]+\.)*[\w'+-]*[\w+-]@([A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$`, "an email address")
	args, env := optional("args", listOf(text)), optional("env", mapOf(text))
	return object(
		optional("$schema", text),
		optional("manifest_version", text),
		optional("dxt_version", text),
		required("name", text),
		optional("display_name", text),
		required("version", text),
		required("description", text),
		optional("long_description", text),
		required("author", object(required("name", text), optional("email", email), optional("url", address))),
		optional("repository", object(required("type", text), required("url", address))),
		optional("homepage", address),
		optional("documentation", address),
		optional("support", address),
		optional("icon", text),
		since("0.3", optional("icons", listOf(object(
			required("src", text),
			required("size", matching(`^\d+x\d+$`, "a size such as 16x16")),
			optional("theme", matching(`(?s).`, "a name")),
		)))),
		optional("screenshots", listOf(text)),
		since("0.3", optional("localization", object(
			required("resources", matching(`(?i)\$\{locale\}`, "a path with ${locale} in it")),
			required("default_locale", matching(`^[A-Za-z0-9]{2,8}(-[A-Za-z0-9]{1,8})*$`, "a language tag such as en-US")),
		))),
		required("server", object(
			required("type", oneOf("node", "python", "binary", "uv")),
			required("entry_point", text),
			required("mcp_config", object(
				required("command", text), args, env,
				optional("platform_overrides", mapOf(object(optional("command", text), args, env))),
			)),
		)),
		optional("tools", listOf(object(required("name", text), optional("description", text)))),
		optional("tools_generated", boolean),
		optional("prompts", listOf(object(
			required("name", text), optional("description", text), optional("arguments", listOf(text)), required("text", text),
		))),
		optional("prompts_generated", boolean),
		optional("keywords", listOf(text)),
		optional("license", text),
		since("0.2", optional("privacy_policies", listOf(address))),
		optional("compatibility", object(
			optional("claude_desktop", text),
			optional("platforms", listOf(oneOf(allPlatforms...))),
			optional("runtimes", object(optional("node", text), optional("python", text))),
		)),
		optional("user_config", mapOf(object(
			required("type", oneOf("string", "number", "boolean", "directory", "file")),
			required("title", text),
			required("description", text),
			optional("required", boolean),
			optional("default", &shape{kind: kindDefault}),
			optional("multiple", boolean),
			optional("sensitive", boolean),
			optional("min", number),
			optional("max", number),
		))),
		since("0.3", optional("_meta", mapOf(mapOf(&shape{kind: kindAny})))),
	)
})

// lowestFormat is the oldest version that has everything the document uses, and
// so the one that the most hosts accept. It also returns what needs that version.
func lowestFormat(document map[string]any) (format, reason string) {
	format = formats[0]
	for _, field := range schema().fields {
		if _, used := document[field.name]; used && field.since > format {
			format, reason = field.since, field.name
		}
	}
	if server, _ := document["server"].(map[string]any); server["type"] == "uv" {
		return "0.4", `the server type "uv"`
	}
	return format, reason
}
