package mcpb

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/mcpb/manifest"
)

// Validate checks a manifest, or that of a folder, with its icon; the server
// need not be built yet. A bundle gets every check that packing makes.
func Validate(ctx context.Context, path string, allowSecrets tree.Patterns, maxSize int64, findings *finding.List) error {
	b := &bundle{Options: Options{AllowSecrets: allowSecrets, Findings: findings, commandLine: true}}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		err = b.validateManifest(filepath.Join(path, manifest.FileName))
	case IsBundleName(path) || info.Mode().IsRegular() && isZip(path):
		err = b.validateArchive(ctx, path, maxSize)
	default:
		err = b.validateManifest(path)
	}
	return err
}

func (b *bundle) validateManifest(path string) error {
	content, err := readManifest(tree.File(path))
	if err != nil {
		return err
	}
	if b.manifest, err = manifest.Parse(content); err != nil {
		return err
	}
	b.manifest.Check(b.Findings)
	if icon, _ := manifest.MemberPath(b.manifest.Icon); b.manifest.Icon != "" {
		onDisk := filepath.Join(filepath.Dir(path), icon)
		if _, err := os.Stat(onDisk); err == nil {
			b.entries = []tree.Entry{{Path: icon, Source: tree.File(onDisk)}}
		}
		b.checkIcon()
	}
	return b.verdict()
}

func (b *bundle) validateArchive(ctx context.Context, path string, maxSize int64) error {
	reader, err := Open(path, maxSize)
	if err != nil {
		return err
	}
	defer reader.Close()
	content, err := reader.manifestText()
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		b.Findings.Faultf("%s starts with a byte order mark, which hosts refuse; pack the bundle again with agentpack", manifest.FileName)
	}
	if err := b.plan(ctx, content, reader.plan); err != nil {
		return err
	}
	for _, command := range b.commands {
		if command.platform != "" && command.platform != manifest.Windows && !reader.isExecutable(command.path) {
			b.Findings.Faultf("the command %s is not marked executable; pack the bundle again with agentpack", command.path)
		}
	}
	records, inspector := make([]zipwrite.Record, len(b.entries)), newInspector()
	for i, entry := range b.entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := entry.Source.Copy(inspector); err != nil {
			return err
		}
		records[i].Member, records[i].Facts = &zipwrite.Member{Path: entry.Path}, inspector.Finish()
		records[i].Size = int64(reader.members[entry.Path].UncompressedSize64)
	}
	return b.checkContent(ctx, records)
}
