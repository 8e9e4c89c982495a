//go:build linux

// Command seed builds environments with 1 GiB seeds, and prints the peak memory
// of each build and its time beside that of copying and hashing the same files.
// Run it from the checkout's root:
//
//	go run ./tools/bench/seed
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const (
	seedBytes = 1 << 30
	sample    = "engine/internal/desktop/capture/testdata/mousepad-capture/capture.json"

	declared = `load("@rules_agentpack//rules:defs.bzl", "desktop_app", "desktop_env")
desktop_app(name = "app", package = "mousepad", command = ["mousepad"], window_class = "Mousepad",
            home = glob(["content/*"]), original_home = "/home/ada")
desktop_env(name = "env", capture = ":app")
`
)

func must[T any](value T, err error) T {
	measure.Check(err)
	return value
}

// writeContent writes JSON files that all need scrubbing, and lists them as a capture does.
func writeContent(dir string, files int) (retained []any) {
	measure.Check(os.MkdirAll(filepath.Join(dir, "content"), 0o700))
	block := fmt.Appendf(nil, "%-1023s\n", `"/home/ada/Documents/a.txt: `+strings.Repeat("some text ", 96)+`",`)
	for i := range files {
		file, hash := must(os.CreateTemp(dir, "")), sha256.New()
		out := io.MultiWriter(file, hash)
		size := must(fmt.Fprint(out, "["))
		for range seedBytes/files/len(block) - 1 {
			size += must(out.Write(block))
		}
		last := fmt.Sprint(i)
		if i%8 == 0 { // a file with the host name must be parsed too
			last += `, "adas-laptop"`
		}
		size += must(fmt.Fprint(out, last, "]"))
		measure.Check(file.Close())
		digest := fmt.Sprintf("%x", hash.Sum(nil))
		measure.Check(os.Rename(file.Name(), filepath.Join(dir, "content", digest)))
		retained = append(retained, map[string]any{"path": fmt.Sprintf("/home/ada/.config/Mousepad/%d.json", i), "sha256": digest, "size": size})
	}
	return retained
}

// writeCapture gives the sample capture another baseline. Its text is plain
// enough for encoding/json to write the canonical form.
func writeCapture(dir string, retained []any) {
	var record map[string]any
	measure.Check(json.Unmarshal(must(os.ReadFile(sample)), &record))
	state := record["normalized_result"].(map[string]any)["state"].(map[string]any)
	baseline := state["checkpoints"].([]any)[0].(map[string]any)
	baseline["retained"], state["checkpoints"], record["subject"] = retained, []any{baseline}, nil
	delete(record, "evidence_id")
	delete(record, "evidence_format")
	record["evidence_id"] = fmt.Sprintf("ev_%x", sha256.Sum256(must(json.Marshal(record))))
	measure.Check(os.WriteFile(filepath.Join(dir, "capture.json"), must(json.Marshal(record)), 0o600))
}

func main() {
	scratch := must(os.MkdirTemp("", "agentpack-seed-"))
	defer os.RemoveAll(scratch)
	engine := measure.Engine(scratch)

	fmt.Println("| Seed | Command | Peak memory | Time | Against `cp` and `sha256sum` |\n| --- | --- | --- | --- | --- |")
	for _, files := range []int{1, 64, 4096} {
		dir := filepath.Join(scratch, "workspace")
		writeCapture(dir, writeContent(dir, files))
		measure.Check(os.WriteFile(filepath.Join(dir, "MODULE.bazel"), nil, 0o600))
		measure.Check(os.WriteFile(filepath.Join(dir, "BUILD"), []byte(declared), 0o600))
		floor := measure.Run(dir, "sh", "-c", "cp -r content out && sha256sum out/*").Wall
		for _, command := range [][2]string{{"capture export", ". out"}, {"build", "//:env --cache-dir out"}} {
			measure.Check(os.RemoveAll(filepath.Join(dir, "out")))
			built := measure.Run(dir, append([]string{engine}, strings.Fields(command[0]+" "+command[1])...)...)
			fmt.Printf("| %d x %d KiB | `%s` | %d MiB | %.1f s | %.1fx |\n", files, seedBytes/files>>10, command[0], built.PeakMiB, built.Wall.Seconds(), float64(built.Wall)/float64(floor))
		}
		measure.Check(os.RemoveAll(dir))
	}
}
