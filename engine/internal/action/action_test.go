package action_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestFileSetPlacesFiles(t *testing.T) {
	root := t.TempDir()
	testkit.WriteFiles(t, root, map[string]string{"p/home/a": "", "p/home/sub/b": "", "q/c": "", "q/d": ""})
	file := func(path string) string { return "name=" + path + "|file=" + path + "|" }
	for lines, want := range map[string]string{
		file("p/home/a"): "home/a",
		`strip_prefix="home/"|` + file("p/home/a"):                       "a",
		`strip_prefix="./home"|` + file("p/home/sub"):                    "sub/b",
		`strip_prefix="home"|name=p/home|folder=p/home|`:                 "a sub/b",
		`strip_prefix="/"|` + file("q/c"):                                "q/c",
		`strip_prefix="/q"|` + file("q/c"):                               "c",
		`as=["x/a:b","q"]|` + file("q/c"):                                "x/a:b",
		`as=["x/","q"]|` + file("q/c") + file("q/d"):                     "x/c x/d",
		`as=[".","q"]|` + file("q") + `as=["y","q"]|` + file("p/home/a"): "c d y",
		`as=["x/**","p"]|` + file("p/home/a") + file("p/home/sub"):       "x/home/a x/home/sub/b",
		`as=["**",""]|` + file("p/home/a") + file("q/c"):                 "p/home/a q/c",
		file("p/home/a") + file("p/home/a"):                              "home/a",

		file("q/c"):                                                          "//p:t: q/c is not below p/",
		`strip_prefix="hom"|` + file("p/home/a"):                             "//p:t: p/home/a is not below p/hom/",
		`as=["x","q"]|` + file("q/c") + file("q/d"):                          "//p:t: `files` puts both q/c and q/d",
		`as=["../x","q"]|` + file("q/c"):                                     `//p:t: the path "../x" must be relative`,
		`as=["x","q"]|` + file("q/c") + `as=["x","q"]|` + file("q/d"):        `//p:t: "x" comes from both q/c and q/d`,
		`as=["**","p"]|` + file("q/c"):                                       "//p:t: `files` keeps paths below p/",
		`as=["x","q"]|` + file("q/c") + `as=["x","p"]|` + file("p/home"):     `//p:t: "x" is both a file (from q/c) and the folder of "x/a" (from p/home/a)`,
		`as=["x","p"]|` + file("p/home") + `as=["x/sub","q"]|` + file("q/c"): `//p:t: "x/sub" is both a file (from q/c) and the folder of "x/sub/b" (from p/home/sub/b)`,
		`as=["x","p"]|` + file("p/home") + `as=["x/a","q"]|` + file("q/c"):   `//p:t: "x/a" comes from both p/home/a and q/c`,
		`strip_prefix="home/a"|` + file("p/home/a"):                          "//p:t: p/home/a is not below",
	} {
		request, err := action.Parse(strings.Split("set=s|owner=//p:t|package=p|"+lines+"kind=k", "|"), root)
		require.NoError(t, err)
		plan, err := request.Set("s").Plan()
		if strings.HasPrefix(want, "//") {
			assert.ErrorContains(t, err, want)
		} else if assert.NoError(t, err, lines) {
			assert.Equal(t, want, strings.Join(plan.Paths(), " "), lines)
		}
	}
}

func TestAttributesLoseCarriageReturnsBeforeNewlinesOnly(t *testing.T) {
	var got []string
	require.NoError(t, action.DecodeAttribute(`["a\r\nb", "C:\\r\n", "a\rb", "\\\r\n"]`, &got))
	assert.Equal(t, []string{"a\nb", "C:\\r\n", "a\rb", "\\\n"}, got)
}

func TestANameThatBazelsCacheWouldGarbleIsAWarning(t *testing.T) {
	builders := action.Builders{"accent": func(context.Context, *action.Request) (*action.Result, error) {
		plan := new(tree.Plan)
		return &action.Result{Artifact: tree.Artifact{Folder: plan}, Report: func() any { return nil }}, plan.Add("é", tree.Source{}, "")
	}}
	for extra, warned := range map[string]int{"expect_ascii_names=": 1, "spec={}": 0} {
		request, err := action.Parse([]string{"kind=accent", "artifact=a", "digest=d", "report=r", extra}, t.TempDir())
		require.NoError(t, err)
		_, err = builders.Run(t.Context(), request, request.Outputs)
		require.NoError(t, err)
		assert.Len(t, request.Findings.Warnings(), warned)
	}
}

func TestAnotherReleasesActionIsRefused(t *testing.T) {
	_, err := action.Parse([]string{"later=1"}, "")
	require.ErrorContains(t, err, "same release")
	request, err := action.Parse([]string{"kind=later", "label=//p:t"}, t.TempDir())
	require.NoError(t, err)
	_, err = action.Builders{}.Run(t.Context(), request, request.Outputs)
	require.ErrorContains(t, err, `//p:t: this engine has no action "later"`)
}

func TestWhatBazelWouldLoseIsNamed(t *testing.T) {
	builders := action.Builders{"k": func(context.Context, *action.Request) (*action.Result, error) {
		plan := new(tree.Plan)
		return &action.Result{Artifact: tree.Artifact{Folder: plan}, Report: func() any { return nil }}, plan.Add("café", tree.Text(""), "")
	}}
	for lines, want := range map[string]string{
		`set=s|lost_runfile=["//p:run","p/data.txt"]`: `//p:run has runfiles that would not be packed, such as p/data.txt.*\[runfiles-lost\]`,
		"expect_ascii_names=1":                        `would garble the name "café".*\[cache-garbles-name\]`,
	} {
		dir := t.TempDir()
		request, err := action.Parse(strings.Split(lines+"|kind=k", "|"), dir)
		require.NoError(t, err)
		_, err = builders.Run(t.Context(), request, action.Outputs{Artifact: dir + "/out", Digest: dir + "/digest", Report: dir + "/report"})
		assert.Regexp(t, want, fmt.Sprint(err, request.Findings.Warnings()))
	}
}
