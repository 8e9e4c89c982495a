package python

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/files/download"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/lock"
)

// wheel is a file that a lock allows for a package.
type wheel struct {
	name          string
	address, path string
	digest        download.Digest // digest is zero if the lock has none.
}

func newWheel(name, address, file string, hashes map[string]string) wheel {
	w := wheel{address: address, path: file}
	if parsed, err := url.Parse(address); err == nil && address != "" {
		file = parsed.Path
	}
	w.name = cmp.Or(name, path.Base(strings.ReplaceAll(file, `\`, "/")))
	for _, algorithm := range slices.Backward(download.Algorithms) {
		if digest, err := download.ParseDigest(algorithm, hashes[algorithm]); err == nil {
			w.digest = digest
		}
	}
	return w
}

var wheelName = regexp.MustCompile(`^[\w.]+-[\w.!+]+(?:-(\d+)[\w.]*)?-([\w.]+)-([\w.]+)-([\w.]+)\.whl$`)

// IsPortable reports whether the wheel of this name is for every platform.
func IsPortable(name string) bool { return strings.HasSuffix(name, "-any.whl") }

// IsForOneVersion reports whether the wheel of this name loads in one version of Python only.
func IsForOneVersion(name string) bool {
	match := wheelName.FindStringSubmatch(name)
	return match != nil && strings.HasPrefix(match[3], "cp3") && !strings.Contains(match[3], "abi3")
}

// bestWheel ranks as pip does, but for one thing. pip takes the wheel for the newest
// system that it runs on, and a bundle takes the oldest, which the most users can run.
func bestWheel(wheels []wheel, python Version, platform lock.Platform) (best wheel, found bool) {
	var bestRank []int
	for _, w := range wheels {
		match := wheelName.FindStringSubmatch(w.name)
		if match == nil {
			continue
		}
		build, _ := strconv.Atoi(match[1])
		for interpreter := range strings.SplitSeq(match[2], ".") {
			for abi := range strings.SplitSeq(match[3], ".") {
				for tag := range strings.SplitSeq(match[4], ".") {
					abiRank, age := rankInterpreter(interpreter, abi, python), rankPlatform(tag, platform)
					rank := []int{age / anyPlatform, abiRank, age, -build}
					if abiRank >= 0 && age >= 0 && (!found || cmp.Or(slices.Compare(rank, bestRank), strings.Compare(w.name, best.name)) < 0) {
						best, bestRank, found = w, rank, true
					}
				}
			}
		}
	}
	return best, found
}

// rankInterpreter is lower for a closer fit, and -1 for none.
func rankInterpreter(interpreter, abi string, python Version) int {
	minor, err := strconv.Atoi(interpreter[min(3, len(interpreter)):])
	behind := python.minor - minor
	switch {
	case interpreter == "py3" && abi == "none":
		return 201
	case err != nil || behind < 0:
		return -1
	case strings.HasPrefix(interpreter, "py3") && abi == "none":
		return 200 + 2*behind
	case !strings.HasPrefix(interpreter, "cp3"):
		return -1
	case behind == 0 && abi == interpreter:
		return 0
	case abi == "abi3":
		return 1 + 2*behind
	case behind == 0 && abi == "none":
		return 2
	}
	return -1
}

const anyPlatform = 1_000_000

var (
	versionedTag = regexp.MustCompile(`^(manylinux|macosx)_(\d{1,2})_(\d{1,2})_(\w+)$`)
	legacyTags   = strings.NewReplacer("manylinux1_", "manylinux_2_5_", "manylinux2010_", "manylinux_2_12_", "manylinux2014_", "manylinux_2_17_")
	macArchives  = map[string][]string{"arm64": {"arm64", "universal2"}, "x64": {"x86_64", "intel", "universal2", "universal"}}
)

// rankPlatform is lower for an older system, and -1 for another one. Linux means glibc.
func rankPlatform(tag string, platform lock.Platform) int {
	machine, system := strings.ToLower(machines[platform]), platform.System()
	switch {
	case tag == "any":
		return anyPlatform
	case system == "win32" && tag == "win_"+machine, system == "linux" && tag == "linux_"+machine:
		return anyPlatform - 1
	}
	match := versionedTag.FindStringSubmatch(legacyTags.Replace(tag))
	if match == nil {
		return -1
	}
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	age := 1000*major + 10*minor
	switch breadth := slices.Index(macArchives[platform.CPU()], match[4]); {
	case match[1] == "manylinux" && system == "linux" && match[4] == machine:
		return age
	case match[1] == "macosx" && system == "darwin" && breadth >= 0 && platform.CPU() == "arm64":
		return max(age, 11_000) + breadth // No Mac with this CPU runs anything before 11.
	case match[1] == "macosx" && system == "darwin" && breadth >= 0:
		return age + breadth
	}
	return -1
}
