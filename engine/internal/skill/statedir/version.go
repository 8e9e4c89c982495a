package statedir

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

// ErrNewer reports a stored file in a format that this release does not know.
var ErrNewer = errors.New("a newer agentpack wrote it")

// ParseVersioned strictly decodes a stored file. It looks at schema_version
// first, so that a newer format is called newer and not damaged.
func ParseVersioned(data []byte, version int, into any) error {
	var head struct {
		Version int `json:"schema_version"`
	}
	if err := json.Unmarshal(data, &head); err == nil && head.Version > version {
		return fmt.Errorf("%w (format %d, where this one reads %d); upgrade agentpack", ErrNewer, head.Version, version)
	}
	if err := text.ParseJSON(data, into); err != nil {
		return err
	}
	if head.Version != version {
		return fmt.Errorf("its schema_version is not %d", version)
	}
	return nil
}
