package manifest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
)

// Check finds what has the right shape and still cannot work. It needs no other file.
func (m *Manifest) Check(findings *finding.List) {
	if strings.TrimSpace(m.Name) == "" {
		findings.Faultf("the manifest's name is empty")
	}
	m.checkVersion(findings)
	m.checkRanges(findings)
	names := m.ToolNames()
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			findings.Faultf("the tool name %q is empty or repeated; list each tool once", name)
		}
	}
	for _, prompt := range m.Prompts {
		for _, variable := range variablesIn(prompt.Text) {
			if argument, ok := strings.CutPrefix(variable, "arguments."); ok && !slices.Contains(prompt.Arguments, argument) {
				findings.Faultf("the prompt %q uses ${%s}; add %q to its arguments", prompt.Name, variable, argument)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.UserConfig)) {
		m.UserConfig[key].check(findings, "user_config."+key)
	}
	m.checkLaunch(findings, "mcp_config", m.Server.Config.Launch)
	m.checkOverrides(findings)
	if m.Server.Type == "python" && m.StartsUV() {
		findings.Notef(finding.PythonTypeWithUV, `the command is "uv", but for the type "python" a host looks for Python and provides no uv; `+
			`use the server type "uv", with manifest_version 0.4`)
	}
	for _, platform := range m.Platforms() {
		if platform != Windows && m.LaunchOn(platform).Command == "python" {
			findings.Notef(finding.CommandBarePython, `the command "python" does not exist on macOS and many Linux systems; `+
				`use "python3" with an override for win32, or the server type "uv", for which the host provides Python`)
		}
	}
}

func (m *Manifest) checkVersion(findings *finding.List) {
	core, _, _ := strings.Cut("v"+strings.TrimPrefix(m.Version, "v"), "+")
	if semver.Canonical(core) != core {
		findings.Notef(finding.VersionNotSemantic, "the version %q is not a semantic version, on which Claude Desktop is reported to crash; "+
			"write three numbers without leading zeros, such as 1.0.0", m.Version)
	}
}

func (m *Manifest) checkOverrides(findings *finding.List) {
	config := m.Server.Config
	for _, platform := range slices.Sorted(maps.Keys(config.Overrides)) {
		override, where := config.Overrides[platform], "platform_overrides."+platform
		if !slices.Contains(allPlatforms, platform) {
			findings.Faultf("%s would never apply; the platforms are %s", where, strings.Join(allPlatforms, ", "))
		}
		m.checkLaunch(findings, where, override)
		for _, name := range slices.Sorted(maps.Keys(config.Env)) {
			if _, kept := override.Env[name]; override.Env == nil || kept {
				continue
			}
			kind := finding.OverrideDropsEnv
			if m.RunsOn(platform) && m.losesSetting(platform, config.Env[name]) {
				kind = finding.OverrideDropsSetting
			}
			findings.Notef(kind, "%s.env replaces the whole env, so %s is unset there; repeat it in the override", where, name)
		}
	}
}

// losesSetting reports whether a value uses a setting that reaches the server in no other way on a platform.
func (m *Manifest) losesSetting(platform, value string) bool {
	launch := m.LaunchOn(platform)
	used := variablesIn(strings.Join(slices.Concat([]string{launch.Command}, launch.Args, slices.Collect(maps.Values(launch.Env))), " "))
	return slices.ContainsFunc(variablesIn(value), func(name string) bool {
		return strings.HasPrefix(name, "user_config.") && !slices.Contains(used, name)
	})
}

func (o Option) check(findings *finding.List, where string) {
	if o.Min != nil && o.Max != nil && *o.Min > *o.Max {
		findings.Faultf("%s has min %v above max %v, so no value fits", where, *o.Min, *o.Max)
	}
	if o.Default == nil {
		return
	}
	if fault := o.defaultFault(); fault != "" {
		findings.Notef(finding.DefaultDoesNotFit, "%s has the default %#v, which %s", where, o.Default, fault)
	}
	values := o.defaults()
	if o.Required && len(values) > 0 && values[0] != "" {
		findings.Notef(finding.RequiredWithDefault, "%s is required, so the server does not start on its default until the user saves a value; drop `required`", where)
	}
	for _, variable := range variablesIn(strings.Join(values, " ")) {
		if slices.Contains(hostVariables, variable) {
			findings.Notef(finding.DefaultHasVariable, "the default of %s uses ${%s}, which some hosts pass on unexpanded; let the server cope with that", where, variable)
		} else {
			findings.Notef(finding.VariableUndefined, "the default of %s uses ${%s}, which no host defines", where, variable)
		}
	}
}

func (o Option) defaultFault() string {
	fits := o.Type != "number" && o.Type != "boolean"
	switch value := o.Default.(type) {
	case bool:
		fits = o.Type == "boolean"
	case float64:
		if o.Min != nil && value < *o.Min || o.Max != nil && value > *o.Max {
			return "is outside min and max"
		}
		fits = o.Type == "number"
	case []any:
		if !o.Multiple {
			return "is a list; set `multiple`"
		}
		fits = true
	}
	if !fits {
		return "is not a " + o.Type
	}
	return ""
}

// MemberPath turns a path that the manifest gives relative to the bundle into a
// member's path. It returns false for one that leaves the bundle.
func MemberPath(written string) (string, bool) {
	cleaned := path.Clean(separators.Replace(written))
	outside := cleaned == ".." || strings.HasPrefix(cleaned, "../") || path.IsAbs(cleaned) || len(cleaned) > 1 && cleaned[1] == ':'
	return cleaned, !outside
}

var separators = strings.NewReplacer("${/}", "/", "${pathSeparator}", "/", `\`, "/")
