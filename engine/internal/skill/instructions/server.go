package instructions

import (
	"embed"
	"errors"
	"io/fs"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

const (
	// ServerEntry is the file of the MCP server that Node is to run.
	ServerEntry = "server/index.mjs"
	// ServerLibrary is the server's own copy of the library.
	ServerLibrary = "server/library.json"
)

//go:embed server/*.mjs
var serverSources embed.FS

// serverSettings is the Settings of server/settings.mjs.
type serverSettings struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Follows   string `json:"follows,omitempty"` // the registered skill whose library it prefers
	PageBytes int    `json:"page_bytes"`
	Tools     []tool `json:"tools"`
}

// serverFiles is the MCP server, for a bundle or a plugin.
func serverFiles(settings serverSettings, library []byte) (*tree.Plan, error) {
	files := new(tree.Plan)
	names, _ := fs.Glob(serverSources, "server/*") // The pattern is valid.
	for _, name := range names {
		source, err := serverSources.ReadFile(name)
		if err == nil {
			err = files.Add(name, tree.Text(text.Newlines(string(source))), "the engine")
		}
		if err != nil {
			return nil, err
		}
	}
	settings.PageBytes, settings.Tools = PageBytes, serverTools()
	encoded, err := text.JSON(settings)
	return files, errors.Join(err,
		files.Add("server/settings.json", tree.Bytes(encoded), "the engine"),
		files.Add(ServerLibrary, tree.Bytes(library), "the engine"))
}
