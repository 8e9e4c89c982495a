package harbor

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/task"
)

// publishingSpec is the attributes that say how a dataset is named, split and given room.
type publishingSpec struct {
	Name         string            `json:"name"`
	Organization string            `json:"organization"`
	Splits       map[string]string `json:"splits"` // Each weight is a whole number, which Bazel can only pass as text.
	Resources
}

// Resources is what each container gets.
type Resources struct {
	CPUs      int `json:"cpus"`
	MemoryMB  int `json:"memory_mb"`
	StorageMB int `json:"storage_mb"`
}

// registryName is what Harbor's registry takes for an organisation or a package.
const registryName = `^[A-Za-z0-9](?:\.?[A-Za-z0-9_-])*$`

// split is one part of a dataset. A dataset without splits has one, with no name.
type split struct {
	name    string
	weight  uint64
	digests map[string]tree.Sum // digests holds Harbor's digests, by the name of a task's folder.
}

// folder is empty or ends in a slash.
func (s *split) folder() string { return strings.TrimPrefix(s.name+"/", "/") }

func (s publishingSpec) check() ([]*split, error) {
	if !regexp.MustCompile(registryName).MatchString(s.Organization) {
		return nil, fmt.Errorf("`organization` is %q; use letters, digits, hyphens and underscores, as Harbor's registry does", s.Organization)
	}
	if min(s.CPUs, s.MemoryMB, s.StorageMB) < 1 {
		return nil, fmt.Errorf("`cpus`, `memory_mb` and `storage_mb` are %d, %d and %d; make each at least 1", s.CPUs, s.MemoryMB, s.StorageMB)
	}
	if len(s.Splits) == 0 {
		return []*split{{weight: 1, digests: map[string]tree.Sum{}}}, nil
	}
	var splits []*split
	for _, name := range slices.Sorted(maps.Keys(s.Splits)) {
		weight, err := strconv.ParseUint(s.Splits[name], 10, 32)
		if err != nil || weight == 0 {
			return nil, fmt.Errorf("`splits` gives %q the share %s; make it a whole number above 0, such as 90", name, s.Splits[name])
		}
		if !regexp.MustCompile(`^[a-z0-9]+(?:[_-][a-z0-9]+)*$`).MatchString(name) || name+"/" == imagesFolder {
			return nil, fmt.Errorf("`splits` has the name %q; use lower-case letters, digits and single hyphens, and not \"images\"", name)
		}
		splits = append(splits, &split{name: name, weight: weight, digests: map[string]tree.Sum{}})
	}
	return splits, nil
}

// splitOf goes by a hash of the task's name, or of its family's. So a family stays on one side, and a new task moves no other.
func (d *dataset) splitOf(m *member, t *task.Proved) *split {
	name := t.Name
	if t.Family != "" {
		name = t.Family
	}
	var total uint64
	for _, s := range d.splits {
		total += s.weight
	}
	sum := sha256.Sum256([]byte(m.Name + "/" + name))
	// As a share of the whole, the hash gives one result for 9 to 1 and for 90 to 10.
	place := uint64(binary.BigEndian.Uint32(sum[:])) * total >> 32
	for _, s := range d.splits {
		if place < s.weight {
			return s
		}
		place -= s.weight
	}
	return d.splits[len(d.splits)-1]
}

// harborDigest is the digest by which Harbor's registry knows a task.
func harborDigest(files folder) (tree.Sum, error) {
	var lines []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum, err := files[name].Sum()
		if err != nil {
			return sum, err
		}
		files[name] = files[name].WithSum(sum)
		lines = fmt.Appendf(lines, "%s\x00%s\n", name, sum.Hex())
	}
	return tree.SumOf(lines), nil
}

// addManifests writes the dataset.toml of each split.
func (d *dataset) addManifests(plan *tree.Plan, findings *finding.List) error {
	for _, s := range d.splits {
		if len(s.digests) == 0 {
			findings.Add(finding.SplitWithoutTasks, "No task falls into the split %q, so it is left out; add tasks, or raise its share.", s.name)
			continue
		}
		name := regexp.MustCompile(`[^A-Za-z0-9_]+`).ReplaceAllString(d.Name+"-"+s.name, "-")
		var manifest strings.Builder
		fmt.Fprintf(&manifest, "[dataset]\nname = %s\n", quote.String(d.Organization+"/"+strings.Trim(name, "-_")))
		for _, task := range slices.Sorted(maps.Keys(s.digests)) {
			fmt.Fprintf(&manifest, "\n[[tasks]]\nname = %s\ndigest = %q\n", quote.String(d.Organization+"/"+task), s.digests[task].String())
		}
		if err := plan.Add(s.folder()+"dataset.toml", tree.Text(manifest.String()), "the dataset's manifest"); err != nil {
			return err
		}
	}
	return nil
}
