package source

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"github.com/agentpack/rules_agentpack/engine/internal"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite go.mod.txt and go.sum.txt")

const outdated = "run: go test ./engine/internal/grader/source -update"

// listProgram gives the sorted lines of a template for each package that the program needs in an image.
func listProgram(t *testing.T, module, template string) []string {
	t.Helper()
	var lines []string
	for _, architecture := range []string{"amd64", "arm64"} {
		cmd := exec.Command("go", "list", "-mod=readonly", "-deps", "-f", "{{if .Module}}"+template+"{{end}}", Program)
		cmd.Dir, cmd.Env = module, append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0", "GOWORK=off")
		lines = slices.AppendSeq(lines, strings.Lines(testkit.Run(t, cmd).Stdout))
	}
	slices.Sort(lines)
	return slices.DeleteFunc(slices.Compact(lines), func(line string) bool { return line == "\n" })
}

func TestTheModuleNamesJustTheLibrariesThatItNeeds(t *testing.T) {
	whole, err := modfile.Parse("go.mod", []byte(testkit.ReadFile(t, testkit.Path("go.mod"))), nil)
	require.NoError(t, err)
	libraries := listProgram(t, testkit.Path("."), "{{if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}{{end}}")
	mod := fmt.Sprintf("module %s\n\ngo %s\n\nrequire (\n\t%s)\n", whole.Module.Mod.Path, whole.Go.Version, strings.Join(libraries, "\t"))
	var sum strings.Builder
	for line := range strings.Lines(testkit.ReadFile(t, testkit.Path("go.sum"))) {
		fields := strings.Fields(line)
		if slices.Contains(libraries, fields[0]+" "+strings.TrimSuffix(fields[1], "/go.mod")+"\n") {
			sum.WriteString(strings.Join(fields, " ") + "\n")
		}
	}
	if *update {
		require.NoError(t, os.WriteFile("go.mod.txt", []byte(mod), 0o644))
		require.NoError(t, os.WriteFile("go.sum.txt", []byte(sum.String()), 0o644))
		return
	}
	require.Equal(t, mod, string(withoutCarriageReturns(goMod)), outdated)
	require.Equal(t, sum.String(), string(withoutCarriageReturns(goSum)), outdated)
	assert.True(t, strings.HasPrefix(whole.Go.Version+".", GoVersion()+"."))
}

func TestGoFindsTheSameFilesInTheModuleAsInTheCheckout(t *testing.T) {
	if *update {
		t.Skip("the embedded go.mod is the old one")
	}
	module := t.TempDir()
	for _, entry := range Module().Entries() {
		content, _ := entry.Source.Memory()
		testkit.WriteFiles(t, module, map[string]string{entry.Path: string(content)})
		assert.NotRegexp(t, `_test\.go$|/testdata/`, entry.Path)
	}
	const files = `{{.ImportPath}} {{.Module.Version}} {{.GoFiles}} {{if ne .Name "internal"}}{{.EmbedFiles}}{{end}}`
	assert.Equal(t, listProgram(t, testkit.Path("."), files), listProgram(t, module, files), outdated)
	assert.Equal(t, Digest(), digestOf(t, os.DirFS(filepath.Join(module, folder))), "a program that is compiled from the module has its digest")
}

func digestOf(t *testing.T, folders fs.FS) tree.Sum {
	t.Helper()
	listing, err := tree.Artifact{Folder: moduleOf(folders)}.List()
	require.NoError(t, err)
	return listing.Digest()
}

func TestOnlyCodeChangesTheDigest(t *testing.T) {
	checkout := fstest.MapFS{"grader/new_test.go": {}, "grader/source/source.go.orig": {}, "format/testdata/a.go": {}}
	eachFile(internal.GraderFolders, ".", func(name string) {
		content := string(read(internal.GraderFolders, name))
		if slices.Contains([]string{".go", ".py", ".txt"}, filepath.Ext(name)) {
			content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\n", "\r\n")
		}
		checkout[name] = &fstest.MapFile{Data: []byte(content)}
	})
	assert.Equal(t, Digest(), digestOf(t, checkout))
	checkout["format/tree/new.go"] = &fstest.MapFile{Data: []byte("package tree\n")}
	assert.NotEqual(t, Digest(), digestOf(t, checkout))
}
