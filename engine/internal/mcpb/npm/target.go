package npm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// target is the machines that a package is for.
type target struct{ OS, CPU, Libc conditions }

func (t target) fits(platform lock.Platform) bool {
	return t.OS.admit(platform.System()) && t.CPU.admit(platform.CPU()) && (platform.System() != "linux" || t.Libc.admit("glibc"))
}

// conditions is a list such as ["!win32"], which a package may also write as one string.
type conditions []string

func (c *conditions) decode(decode func(any) error) error {
	if one := ""; decode(&one) == nil {
		*c = strings.Fields(one)
		return nil
	}
	return decode((*[]string)(c))
}

func (c *conditions) UnmarshalJSON(data []byte) error {
	return c.decode(func(into any) error { return json.Unmarshal(data, into) })
}

func (c *conditions) UnmarshalYAML(decode func(any) error) error { return c.decode(decode) }

func (c conditions) admit(value string) bool {
	onlyExcludes := !slices.ContainsFunc(c, func(condition string) bool { return !strings.HasPrefix(condition, "!") })
	return !slices.Contains(c, "!"+value) && (onlyExcludes || slices.Contains(c, value) || slices.Contains(c, "any"))
}
