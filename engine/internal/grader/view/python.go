package view

import _ "embed"

// PythonFile is the name under which Python ships, beside the class that imports it.
const PythonFile = "agentpack_views.py"

// Python is the module that gives the same views inside a bundle. Its entry
// point is read_state(home: Path, paths: list[str]).
//
//go:embed agentpack_views.py
var Python string
