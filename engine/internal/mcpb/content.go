package mcpb

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/secret"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/native"
)

// largestMember is the most that Claude Desktop is reported to unpack as one file.
const largestMember = 512 << 20

// facts is what the checks need of a file's content. They travel with a reused
// member, so that it is judged like one that was read.
type facts struct {
	Secret  secret.Match  `json:",omitzero"`
	Binary  native.Binary `json:",omitzero"`
	Packed  bool          `json:",omitzero"` // The file is a zip or gzip file, whose inside packing does not see.
	Script  bool          `json:",omitzero"`
	Pointer bool          `json:",omitzero"` // The file is a Git LFS pointer.
	CRLF    bool          `json:",omitzero"` // on a script's first line
}

type inspector struct {
	scanner secret.Scanner
	head    []byte
}

func newInspector() zipwrite.Inspector { return new(inspector) }

func (i *inspector) Write(p []byte) (int, error) {
	i.head = append(i.head, p[:min(len(p), native.HeadSize-len(i.head))]...)
	return i.scanner.Write(p)
}

func (i *inspector) Finish() string {
	found := facts{Secret: i.scanner.Match(), Binary: native.Identify(i.head), Packed: unpack.IsPacked(i.head), Pointer: action.IsLFSPointer(i.head)}
	if len(i.head) > 1 && string(i.head[:2]) == "#!" {
		line, _, _ := strings.Cut(string(i.head), "\n")
		found.Script, found.CRLF = true, strings.HasSuffix(line, "\r")
	}
	i.scanner.Reset()
	i.head = i.head[:0]
	if found == (facts{}) {
		return ""
	}
	encoded, _ := json.Marshal(found) // strings and numbers always encode
	return string(encoded)
}

func factsOf(record *zipwrite.Record) facts {
	if record.Facts == "" {
		return facts{}
	}
	var found facts
	_ = json.Unmarshal([]byte(record.Facts), &found) // written by Finish
	return found
}

// checkContent judges what packing saw. records is in the order of b.entries.
func (b *bundle) checkContent(ctx context.Context, records []zipwrite.Record) error {
	b.Findings.Take(b.survey(), nil)
	var secrets []secret.Finding
	var pointers []tree.Entry
	packed := new(tree.Plan)
	for i := range records {
		record := &records[i]
		leak, found, err := b.secretIn(b.entries[i], factsOf(record).Secret)
		if err != nil {
			return err
		}
		if found {
			if _, allowed := b.AllowSecrets.Match(record.Path); !allowed {
				secrets = append(secrets, leak)
			}
		} else if factsOf(record).Packed {
			if err := packed.Add(record.Path, b.entries[i].Source, b.entries[i].Origin); err != nil {
				return err
			}
		}
		if factsOf(record).Pointer && !b.isDownloaded(record.Path) {
			pointers = append(pointers, b.entries[i])
		}
		if record.Size > largestMember {
			b.Findings.Notef(finding.MemberTooLarge, "%s is over 512 MiB, which Claude Desktop is reported to refuse", record.Path)
		}
	}
	action.RefuseLFSPointers(b.Findings, pointers)
	hidden, unsearched, err := secret.Search(ctx, packed, b.AllowSecrets)
	if err != nil {
		return err
	}
	secrets = append(secrets, hidden...)
	for _, path := range unsearched {
		b.Findings.Notef(finding.SecretSearchIncomplete, "%s is damaged, encrypted or too large to unpack, so not all of it was searched for keys and tokens", path)
	}
	for _, command := range b.commands {
		if at, _ := b.search(command.path); command.platform != "" {
			b.checkProgram(command, factsOf(&records[at]))
		}
	}
	binaries := binariesOf(records)
	b.checkEntryBinary(binaries)
	b.checkDeclaredPrograms(binaries)
	b.checkAddons(binaries)
	if kind := b.manifest.Server.Type; kind == "python" || kind == "uv" {
		b.checkExtensionModules(binaries)
	}
	return errors.Join(secret.Refusal(secrets, b.spell("allow_secrets", "--allow-secrets")), b.verdict())
}

// secretIn judges a file by what its content matched while it was packed, and by its addresses.
func (b *bundle) secretIn(entry tree.Entry, matched secret.Match) (secret.Finding, bool, error) {
	leak, found := secret.Judge(entry.Path, matched)
	if found || !b.isOwn(entry.Path) {
		return leak, found, nil
	}
	// A member of the workspace lies in node_modules, but is not published.
	shipped := entry.Path
	entry.Path = strings.ReplaceAll(shipped, modules+"/", "")
	leak, found, err := secret.InAddresses(entry)
	leak.Path = shipped
	return leak, found, err
}

// BinaryFile is a member with machine code.
type BinaryFile struct {
	Path string `json:"path"`
	native.Binary
}

func binariesOf(records []zipwrite.Record) []BinaryFile {
	binaries := []BinaryFile{}
	for i := range records {
		if binary := factsOf(&records[i]).Binary; binary.Platform != "" {
			binaries = append(binaries, BinaryFile{records[i].Path, binary})
		}
	}
	return binaries
}

// claim says how the manifest comes to promise a platform.
func (b *bundle) claim(platform string) string {
	if len(b.manifest.Compatibility.Platforms) == 0 {
		return "the manifest lists no platforms and so promises " + platform + " too"
	}
	return "the manifest lists " + platform
}

func (b *bundle) checkProgram(c command, found facts) {
	const wayOut = "list only the platforms it runs on, or give the others their own command in platform_overrides"
	switch {
	case found.Binary.Platform != "" && found.Binary.Platform != c.platform:
		b.Findings.Notef(finding.CommandWrongPlatform, "the command %s is built for %s, but %s; %s", c.path, found.Binary, b.claim(c.platform), wayOut)
	case found.Script && c.platform == manifest.Windows:
		b.Findings.Notef(finding.CommandWrongPlatform, "the command %s is a #! script, which Windows cannot start, but %s; %s", c.path, b.claim(c.platform), wayOut)
	case found.CRLF:
		b.Findings.Faultf("the command %s has CRLF line ends, so its #! line names no interpreter; save it with LF", c.path)
	case found.Binary.Platform != "":
		b.checkCPUs("the command "+c.path, []BinaryFile{{c.path, found.Binary}})
	case !found.Script && c.platform != manifest.Windows:
		b.Findings.Notef(finding.CommandNotAProgram, "the command %s is neither a binary nor a #! script, so the system may refuse to start it", c.path)
	}
}

// checkEntryBinary covers an entry point that some other command starts.
func (b *bundle) checkEntryBinary(binaries []BinaryFile) {
	for _, binary := range binaries {
		if slices.Contains(b.commands, command{path: binary.Path}) && !b.manifest.RunsOn(binary.Platform) && !slices.ContainsFunc(b.commands, func(c command) bool { return c.path == binary.Path && c.platform != "" }) {
			b.Findings.Notef(finding.CommandWrongPlatform, "the entry point %s is built for %s, which is not among the manifest's platforms", binary.Path, binary.Binary)
		}
	}
}
