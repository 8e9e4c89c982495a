//go:build linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

// workspace is the folder in which the steps of a workload run.
type workspace string

func (w workspace) file(name, content string) {
	path := filepath.Join(string(w), name)
	measure.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	measure.Check(os.WriteFile(path, []byte(content), 0o755))
}

var vocabulary = strings.Fields("the of and order invoice river garden table letter number south paper window report travel market yellow seven engine bread")

// prose gives the same words for the same seed.
func prose(seed, count int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words := make([]string, count)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

// asFolder is a folder of these files, for the writers of archives.
func asFolder(files map[string]string) fs.FS {
	folder := fstest.MapFS{}
	for name, content := range files {
		folder[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	return folder
}

func tarball(files map[string]string) []byte {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	measure.Check(archive.AddFS(asFolder(files)))
	measure.Check(archive.Close())
	measure.Check(compressor.Close())
	return out.Bytes()
}

func zipped(files map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	measure.Check(archive.AddFS(asFolder(files)))
	measure.Check(archive.Close())
	return out.Bytes()
}
