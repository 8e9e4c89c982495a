package instructions

// tool is an MCP tool of the server, which checks arguments against it.
type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema inputSchema     `json:"inputSchema"`
	Annotations map[string]bool `json:"annotations"`
}

type inputSchema struct {
	Type                 string              `json:"type"`
	Properties           map[string]property `json:"properties"`
	AdditionalProperties bool                `json:"additionalProperties"`
}

type property struct {
	Type        string    `json:"type"`
	Description string    `json:"description,omitempty"`
	Items       *property `json:"items,omitempty"`
	MinItems    int       `json:"minItems,omitempty"`
}

func newTool(name, description string, properties map[string]property) tool {
	return tool{
		Name: name, Description: description,
		InputSchema: inputSchema{Type: "object", Properties: properties},
		// With these, Codex calls a tool without asking for approval.
		Annotations: map[string]bool{"readOnlyHint": name == "preview", "destructiveHint": false, "openWorldHint": false},
	}
}

// serverTools is the one list of tools, for both a manifest and the server. It names no
// domain, because the server may follow a newer library than the one it was built with.
func serverTools() []tool {
	id := property{
		Type:        "string",
		Description: "The id that an earlier result in this conversation gave, if any did. Never make one up or take one from another conversation.",
	}
	domains := property{
		Type: "array", MinItems: 1, Items: &property{Type: "string"},
		Description: `The domains that the user chose, or "all". Leave it out for the default ones. preview lists those that exist.`,
	}
	return []tool{
		newTool("preview",
			"Says what the team's instructions would add to this conversation, and delivers nothing.",
			map[string]property{"session_id": id, "domains": domains}),
		newTool("use",
			"Returns the team's instructions for this conversation, a page at a time. Call it only when the user asks for them.",
			map[string]property{
				"session_id": id, "domains": domains,
				"expected_content_ref": {Type: "string", Description: "The content_ref that preview gave. The call fails if the text differs."},
				"page":                 {Type: "string", Description: "The next_page on the last line of the page before. Leave it out for the first page."},
			}),
		newTool("status",
			"Says whether the instructions are on in this conversation, and records that a delivery was read to its last line.",
			map[string]property{
				"session_id":      id,
				"end_marker_seen": {Type: "string", Description: "The last line of the last page that use returned, if you saw it."},
			}),
		newTool("off",
			"Records that the instructions no longer apply in this conversation. It cannot take back text that was delivered.",
			map[string]property{"session_id": id}),
	}
}
