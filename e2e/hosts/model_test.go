//go:build linux

package hosts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

// call is a use of a tool: a shell command, or the tool of an MCP server.
type call struct {
	command      string
	server, tool string // The server is a part of the name that the host gives it.
	arguments    object
}

// conversation is what a host has sent to the model so far.
type conversation struct {
	context string   // every string of the newest request
	results []string // of the calls, in order
	tools   []string // Codex's MCP tools are "NAMESPACE TOOL".
	output  string   // what the host printed, once it has ended
}

func (c *conversation) lastResult() string { return c.results[len(c.results)-1] }

// script decides a model's next call. It ends the turn with nil.
type script func(*conversation) *call

// calls is the script that makes these calls, whatever their results.
func calls(planned ...*call) script {
	return func(c *conversation) *call {
		if len(c.results) < len(planned) {
			return planned[len(c.results)]
		}
		return nil
	}
}

// model speaks as much of the three vendors' protocols as the hosts need.
type model struct {
	mutex  sync.Mutex
	script script
	seen   conversation

	// Codex and Claude Code show an MCP tool only once the model has searched for it.
	searchingFor *call
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var request object
	_ = json.NewDecoder(r.Body).Decode(&request)
	var reply func(*call) []object
	switch {
	case r.URL.Path == "/v1/responses":
		reply = m.codexEvents
	case r.URL.Path == "/v1/messages":
		reply = m.claudeEvents
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		reply = m.geminiEvents
	default:
		http.NotFound(w, r)
		return
	}
	var next *call
	// A request without tools is a side errand, such as finding a title.
	if tools := toolNames(request); len(tools) > 0 {
		m.seen = conversation{context: allText(request), results: toolResults(request), tools: tools}
		if next, m.searchingFor = m.searchingFor, nil; next == nil {
			next = m.script(&m.seen)
			if next != nil && next.tool != "" && m.offered(next) == notOffered {
				m.searchingFor = next
			}
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range reply(next) {
		if kind, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

const (
	notOffered   = "not_offered"
	searchPrefix = "toolu_search"
)

func (m *model) callID() string {
	if m.searchingFor != nil {
		return fmt.Sprint(searchPrefix, len(m.seen.results))
	}
	return fmt.Sprint("toolu_", len(m.seen.results))
}

// offered finds an MCP tool among those that the host has offered.
func (m *model) offered(c *call) string {
	for _, name := range m.seen.tools {
		if strings.Contains(name, c.server) && strings.HasSuffix(name, c.tool) {
			return name
		}
	}
	return notOffered
}

func (m *model) codexEvents(c *call) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "done"}}}
	if m.searchingFor != nil {
		item = object{"type": "tool_search_call", "call_id": m.callID(), "execution": "client", "arguments": object{"query": c.server + " " + c.tool}}
	} else if c != nil {
		item = object{"type": "function_call", "call_id": m.callID(), "name": "exec_command", "arguments": encode(object{"cmd": c.command})}
		if c.tool != "" {
			item["namespace"], item["name"], _ = strings.Cut(m.offered(c), " ")
			item["arguments"] = encode(c.arguments)
		}
	}
	return []object{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": object{"id": "r"}}}
}

func (m *model) claudeEvents(c *call) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if c != nil {
		name, input := "Bash", object{"command": c.command}
		if m.searchingFor != nil {
			name, input = "ToolSearch", object{"query": c.server + " " + c.tool}
		} else if c.tool != "" {
			name, input = m.offered(c), c.arguments
		}
		block = object{"type": "tool_use", "id": m.callID(), "name": name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "m" + m.callID(), "role": "assistant", "model": "mock", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func (m *model) geminiEvents(c *call) []object {
	part := object{"text": "done"}
	if c != nil {
		part = object{"functionCall": object{"name": m.offered(c), "args": c.arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// walk visits a decoded JSON value and all that is within it.
func walk(value any, visit func(any)) {
	visit(value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], visit)
		}
	}
}

func allText(value any) string {
	var texts []string
	walk(value, func(inner any) {
		if text, ok := inner.(string); ok {
			texts = append(texts, text)
		}
	})
	return strings.Join(texts, "\n")
}

func toolResults(request object) (results []string) {
	walk(request, func(value any) {
		switch item, _ := value.(object); {
		case item["type"] == "function_call_output":
			results = append(results, allText(item["output"]))
		case item["type"] == "tool_result" && !strings.HasPrefix(item["tool_use_id"].(string), searchPrefix):
			results = append(results, allText(item["content"]))
		case item["functionResponse"] != nil:
			results = append(results, allText(item["functionResponse"].(object)["response"]))
		}
	})
	return results
}

// toolNames lists the tools that a request offers, at its top or in the result of a search.
func toolNames(request object) (names []string) {
	walk(request, func(value any) {
		holder, _ := value.(object)
		for _, key := range []string{"tools", "functionDeclarations"} {
			tools, _ := holder[key].([]any)
			for _, tool := range tools {
				name, _ := tool.(object)["name"].(string)
				if namespace, ok := holder["name"].(string); ok {
					name = namespace + " " + name
				}
				names = append(names, name)
			}
		}
	})
	return names
}
