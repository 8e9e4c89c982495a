// Package pages writes static pages that show a bundle or a dataset, and the rollouts of a Harbor job.
//
// Write makes an index, a page for each task and a page for each rollout. They need no server and no
// network. Files and replies come from an agent, so every text goes through html/template, an SVG is
// shown as its elements, and a picture is decoded and drawn anew. The pages' own policy forbids the rest.
package pages

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/files/disk"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/review/job"
	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// Options is what `agentpack review` was asked.
type Options struct {
	Artifact, Out string
	Trials        []*job.Trial
	// Begin is called with the number of pages, and Done as each is written.
	Begin func(pages int)
	Done  func(name string)
}

// Summary is what was written.
type Summary struct {
	Index    string `json:"index"`
	Tasks    int    `json:"tasks"`
	Rollouts int    `json:"rollouts"`
	Private  bool   `json:"private"`
}

// inventoryName lists the pages, so that a later review replaces only those.
const inventoryName = ".agentpack-review"

// site is the pages in the making. Its methods may be called from several goroutines.
type site struct {
	Options
	*artifact
	folder string

	pictures sync.Map // pictures holds the names of the pictures that are written.
	mutex    sync.Mutex
	written  []string
	rollouts map[string][]*rolloutRow // by task
}

// Write makes the pages beside Out and then puts them in its place, so that it is whole or as it was.
func Write(ctx context.Context, options Options) (summary Summary, err error) {
	s := &site{Options: options, rollouts: map[string][]*rolloutRow{}}
	if s.artifact, err = openArtifact(options.Artifact); err != nil {
		return summary, err
	}
	out, err := filepath.Abs(options.Out)
	if err != nil {
		return summary, err
	}
	out = disk.FollowLinks(out)
	if err := checkIsOurs(out); err != nil {
		return summary, err
	}
	s.folder = out + ".partial-" + rand.Text()
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return summary, err
	}
	defer os.RemoveAll(s.folder)
	if err := s.writeAll(ctx); err != nil {
		return summary, err
	}
	summary = Summary{Index: filepath.Join(options.Out, "index.html"), Tasks: len(s.tasks.Names()), Rollouts: len(s.Trials), Private: s.isPrivate}
	return summary, disk.Replace(s.folder, out)
}

func checkIsOurs(out string) error {
	if info, err := os.Stat(out); err == nil && !info.IsDir() {
		return fmt.Errorf("--out %s is a file; name a new folder", out)
	}
	inventory, list := disk.NewInventory(out, filepath.Join(out, inventoryName)), filepath.Join(out, inventoryName)
	children, _ := os.ReadDir(out)
	for _, child := range children {
		strangers, _, err := inventory.Strangers(filepath.Join(out, child.Name()))
		if err != nil {
			return err
		} else if len(strangers) > 0 && strangers[0] != list {
			return fmt.Errorf("%s %w; name a new folder as --out", strangers[0], disk.ErrNotOurs)
		}
	}
	return nil
}

func (s *site) writeAll(ctx context.Context) error {
	for _, folder := range []string{"", "tasks", "rollouts", "pictures"} {
		if err := os.Mkdir(filepath.Join(s.folder, folder), s.mode(0o777)); err != nil {
			return err
		}
	}
	names := s.tasks.Names()
	s.Begin(len(names) + len(s.Trials))
	if err := s.writeRollouts(ctx); err != nil {
		return err
	}
	rows := make([]*taskRow, len(names))
	err := parallel.Try(len(names), runtime.GOMAXPROCS(0), func(i int) (err error) {
		if err = ctx.Err(); err == nil {
			rows[i], err = s.writeTask(names[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := s.writeIndex(rows); err != nil {
		return err
	}
	if err := s.writeFile("style.css", []byte(asset("style.css"))); err != nil {
		return err
	}
	return disk.NewInventory(s.folder, filepath.Join(s.folder, inventoryName)).Enter(s.written...)
}

func (s *site) mode(open os.FileMode) os.FileMode {
	if s.isPrivate {
		return open & 0o700
	}
	return open
}

func (s *site) writeFile(name string, content []byte) error {
	onDisk := filepath.Join(s.folder, filepath.FromSlash(name))
	s.mutex.Lock()
	s.written = append(s.written, onDisk)
	s.mutex.Unlock()
	return os.WriteFile(onDisk, content, s.mode(0o666))
}

//go:embed assets
var assets embed.FS

func asset(name string) string {
	content, _ := assets.ReadFile("assets/" + name) // The names are constants.
	return text.Newlines(string(content))
}

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }}
	return template.Must(template.New("").Funcs(functions).Parse(asset("pages.html") + asset("files.html")))
})

// frame is what all pages have.
type frame struct {
	Title     string
	Top       string // This leads from the page to the folder of the index.
	IsPrivate bool
	Script    template.JS
	Body      any
}

// Policy lets a page load only its style and pictures, and run only its own script.
func (f frame) Policy() string {
	sum := sha256.Sum256([]byte(f.Script))
	return "default-src 'none'; img-src 'self' file: data:; style-src 'self' file: 'unsafe-inline'; base-uri 'none'; form-action 'none'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (s *site) writePage(name, kind string, page frame) error {
	page.IsPrivate = s.isPrivate
	if name != "index.html" {
		page.Top = "../"
	}
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, kind, page); err != nil {
		return err
	}
	return s.writeFile(name, out.Bytes())
}
