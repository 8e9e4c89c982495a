// Package agent names the programs that skills and instructions are made for.
package agent

import "fmt"

// Host is a name as flags, attributes and receipts spell it.
type Host string

// The hosts. Claude Desktop takes a bundle, and the others take skills and plugins.
const (
	Codex         Host = "codex"
	ClaudeCode    Host = "claude-code"
	ClaudeDesktop Host = "claude-desktop"
	GeminiCLI     Host = "gemini-cli"
)

// Parse refuses an unknown name.
func Parse(name string) (Host, error) {
	switch h := Host(name); h {
	case Codex, ClaudeCode, ClaudeDesktop, GeminiCLI:
		return h, nil
	}
	return "", fmt.Errorf("%q is not a host; the hosts are %s, %s, %s and %s", name, Codex, ClaudeCode, ClaudeDesktop, GeminiCLI)
}
