package instructions

import "slices"

// tool is an MCP tool of the Desktop server, which checks arguments against it.
type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema inputSchema     `json:"inputSchema"`
	Annotations map[string]bool `json:"annotations"`
}

type inputSchema struct {
	Type                 string              `json:"type"`
	Properties           map[string]property `json:"properties"`
	Required             []string            `json:"required"`
	AdditionalProperties bool                `json:"additionalProperties"`
}

type property struct {
	Type        string    `json:"type"`
	Description string    `json:"description,omitempty"`
	Items       *property `json:"items,omitempty"`
	MinItems    int       `json:"minItems,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
}

func newTool(name, description string, properties map[string]property, required ...string) tool {
	return tool{
		Name: name, Description: description,
		InputSchema: inputSchema{Type: "object", Properties: properties, Required: append([]string{}, required...)},
		Annotations: map[string]bool{"readOnlyHint": name == "preview", "destructiveHint": false, "openWorldHint": false},
	}
}

// desktopTools is the one list of tools, for both the manifest and the server.
func desktopTools(library *Library) []tool {
	id := property{
		Type:        "string",
		Description: "The id that an earlier result in this conversation gave. Never make one up or take one from another conversation.",
	}
	optionalID := property{Type: "string", Description: id.Description + " Leave it out on the first call."}
	domains := property{
		Type: "array", MinItems: 1, Items: &property{Type: "string", Enum: append(slices.Clone(library.Domains), allDomains)},
		Description: "The domains that the user chose. Leave it out for the default ones: " + codeList(library.DefaultDomains) + ".",
	}
	return []tool{
		newTool("preview",
			"Says what the team's instructions would add to this conversation, and delivers nothing. Call it first, and only when the user asks for those instructions.",
			map[string]property{"session_id": optionalID, "domains": domains}),
		newTool("use",
			"Returns the team's instructions for this conversation. Call it after preview, and only when the user asks for them.",
			map[string]property{
				"session_id": optionalID, "domains": domains,
				"expected_content_ref": {Type: "string", Description: "The content_ref that preview gave. The call fails if the text differs."},
			}),
		newTool("status",
			"Says whether the instructions are on in this conversation, and records that a delivery was read to its last line.",
			map[string]property{
				"session_id":      id,
				"end_marker_seen": {Type: "string", Description: "The last line of the newest result of use, if you saw it."},
			}, "session_id"),
		newTool("off",
			"Records that the instructions no longer apply in this conversation. It cannot take back text that was delivered.",
			map[string]property{"session_id": id}, "session_id"),
	}
}
