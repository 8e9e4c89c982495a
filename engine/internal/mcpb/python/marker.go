package python

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// environment is what markers (PEP 508) may ask about: CPython of one version on one platform.
type environment struct {
	values         map[string]string
	extras, groups []string
}

var machines = map[lock.Platform]string{
	"darwin-arm64": "arm64", "darwin-x64": "x86_64", "linux-arm64": "aarch64", "linux-x64": "x86_64", "win32-arm64": "ARM64", "win32-x64": "AMD64",
}

func newEnvironment(python Version, platform lock.Platform) environment {
	system := platform.System()
	return environment{values: map[string]string{
		"python_version": python.Short(), "python_full_version": python.String(), "implementation_version": python.String(),
		"implementation_name": "cpython", "platform_python_implementation": "CPython",
		"sys_platform": system, "platform_machine": machines[platform],
		"os_name":         map[string]string{"darwin": "posix", "linux": "posix", "win32": "nt"}[system],
		"platform_system": map[string]string{"darwin": "Darwin", "linux": "Linux", "win32": "Windows"}[system],
	}}
}

var markerToken = regexp.MustCompile(`'[^']*'|"[^"]*"|[\w.]+|[<>=!~]+|\S`)

// holds evaluates a marker. An empty one holds.
func (e environment) holds(marker string) (bool, error) {
	p := markerParser{environment: e, tokens: markerToken.FindAllString(marker, -1)}
	if p.tokens == nil {
		return true, nil
	}
	result := p.or()
	if p.failed || len(p.tokens) > 0 {
		return false, fmt.Errorf("the marker %q cannot be read", marker)
	}
	return result, nil
}

type markerParser struct {
	environment
	tokens []string
	failed bool
}

func (p *markerParser) next() (token string) {
	if len(p.tokens) == 0 {
		p.failed = true
		return ""
	}
	token, p.tokens = p.tokens[0], p.tokens[1:]
	return token
}

func (p *markerParser) skip(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *markerParser) or() bool {
	result := p.and()
	for p.skip("or") {
		result = p.and() || result
	}
	return result
}

func (p *markerParser) and() bool {
	result := p.comparison()
	for p.skip("and") {
		result = p.comparison() && result
	}
	return result
}

func (p *markerParser) comparison() bool {
	if p.skip("(") {
		result := p.or()
		p.failed = !p.skip(")") || p.failed
		return result
	}
	left, negated, operator, right := p.next(), p.skip("not"), p.next(), p.next()
	has := func(names []string, token string) bool { return slices.Contains(names, NormalName(p.value(token))) }
	switch {
	case slices.Contains([]string{left, right}, "platform_release"), slices.Contains([]string{left, right}, "platform_version"):
		// Only the user's machine knows these, so the package ships in case it is needed.
		return true
	case right == "extras":
		return has(p.extras, left) != negated
	case right == "dependency_groups":
		return has(p.groups, left) != negated
	case left == "extra":
		return has(p.extras, right) == (operator == "==")
	case right == "extra":
		return has(p.extras, left) == (operator == "==")
	case operator == "in":
		return strings.Contains(p.value(right), p.value(left)) != negated
	}
	result, known := compare(p.value(left), operator, p.value(right))
	p.failed = p.failed || negated || !known
	return result
}

func (p *markerParser) value(token string) string {
	if len(token) > 1 && strings.ContainsAny(token[:1], `'"`) {
		return token[1 : len(token)-1]
	}
	value, known := p.values[strings.ReplaceAll(token, ".", "_")]
	p.failed = p.failed || !known
	return value
}

var releasePattern = regexp.MustCompile(`^(\d+(?:\.\d+)*)(\.\*|\.?(?:a|b|rc|dev)\d*)?$`)

// release reads a version of Python. The suffix is ".*", that of a pre-release, or empty.
func release(version string) (numbers []int, suffix string) {
	match := releasePattern.FindStringSubmatch(version)
	if match == nil {
		return nil, ""
	}
	for part := range strings.SplitSeq(match[1], ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers, match[2]
}

// compare applies an operator to two versions, or else to two strings.
func compare(left, operator, right string) (result, known bool) {
	order := strings.Compare(left, right)
	ours, ourSuffix := release(left)
	theirs, suffix := release(right)
	if ours != nil && theirs != nil && operator != "===" {
		padding := make([]int, len(ours)+len(theirs))
		ours = append(ours, padding...)[:len(padding)]
		order = slices.Compare(ours, slices.Concat(theirs, padding)[:len(padding)])
		switch {
		case operator == "~=":
			return order >= 0 && slices.Equal(ours[:len(theirs)-1], theirs[:len(theirs)-1]), true
		case suffix == ".*":
			order = slices.Compare(ours[:len(theirs)], theirs)
		case order == 0 && suffix != "":
			order = 1
		case order == 0 && ourSuffix != "":
			order = -1
		}
	}
	result, known = map[string]bool{
		"==": order == 0, "===": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
	}[operator]
	return result, known
}
