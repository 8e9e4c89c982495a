package app

import (
	_ "embed"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// RuntimeFile is the name under which Runtime ships, beside app.json and the seed.
const RuntimeFile = "agentpack_runtime.py"

//go:embed python/agentpack_runtime.py
var runtimeModule string

// Runtime gives the Python module that seeds a home and tells when the application is ready.
var Runtime = sync.OnceValue(func() tree.Source { return tree.Shared(text.Newlines(runtimeModule)) })
