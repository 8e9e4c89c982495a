// Package lenient holds the Python that decodes text in a verifier.
package lenient

import _ "embed"

// Python is the source of the twin.
//
//go:embed lenient.py
var Python string
