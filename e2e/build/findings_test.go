package build_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Use it to test.\n---\n" + body
}

func skillBuild(attributes string) string {
	return `load("@rules_agentpack//rules:defs.bzl", "skill_bundle")
skill_bundle(name = "s", srcs = glob(["s/**"]), strip_prefix = "s", ` + attributes + ")\n"
}

func TestAWarningFollowsAttributesAndFlagsWhateverIsCached(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"s/SKILL.md": skillText("s", strings.Repeat("Go on.\n", 600))})
	const silent, warns, fails = "silent", "warns", "fails"
	cases := []struct{ attributes, flags, want string }{
		{"", "", warns},
		{"", "--fail-on-warning", fails},
		{"", "--allow skill-long", silent},
		{"", "--allow skill-long --fail-on-warning", silent},
		{"", "--allow lfs-pointer", warns},
		{`allow = ["skill-long"]`, "", silent},
		{`allow = ["skill-long"]`, "--fail-on-warning", silent},
		{"fail_on_warning = True", "", fails},
		{"fail_on_warning = True", "--allow skill-long", silent},
		{`fail_on_warning = True, allow = ["lfs-pointer"]`, "", fails},
	}
	for _, c := range cases {
		w.Write(map[string]string{"BUILD": skillBuild(c.attributes)})
		for _, pass := range []string{"after another policy", "up to date", "from the cache"} {
			if pass == "from the cache" {
				require.NoError(t, os.RemoveAll(w.Path("agentpack-bin")))
			}
			result := testkit.Try(t, w.Agentpack(append([]string{"build", "//:s"}, strings.Fields(c.flags)...)...))
			got := silent
			if mentioned := strings.Contains(result.Stderr, "[skill-long]"); mentioned && result.Status == 1 {
				got = fails
			} else if require.Zero(t, result.Status, result.Stderr); mentioned {
				got = warns
			}
			assert.Equal(t, c.want, got, "%+v, %s:\n%s", c, pass, result.Stderr)
			assert.Equal(t, c.want == warns, strings.Contains(result.Stderr, "warning: //:s: "), "%+v, %s", c, pass)
		}
	}
}

func TestAFailedBuildShowsItsWarningsAndARefusalCanBeAllowed(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{
		"BUILD": skillBuild(""), "s/SKILL.md": skillText("s", "See [more](gone.md).\n"+strings.Repeat("Go on.\n", 600)),
	})
	for range 2 {
		refused := testkit.Try(t, w.Agentpack("build", "//:s"))
		assert.Equal(t, 1, refused.Status)
		assert.Regexp(t, `warning: //:s: .*\[skill-long\]\n(?s:.*)agentpack: BUILD:2: //:s: (?s:.*)\[skill-link-missing\]`, refused.Stderr)
		testkit.Run(t, w.Agentpack("build", "//:s", "--allow", "skill-link-missing"))
	}
	w.Write(map[string]string{"BUILD": skillBuild(`allow = ["skill-link-missing"]`)})
	assert.Contains(t, testkit.Run(t, w.Agentpack("build", "//:s")).Stderr, "[skill-long]")
}

func TestAnUnknownFindingCannotBeAllowed(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, map[string]string{"BUILD": skillBuild(`allow = ["skill-lung"]`), "s/SKILL.md": skillText("s", "Go.\n")})
	attribute := testkit.Try(t, w.Agentpack("build", "//:s"))
	assert.Equal(t, 1, attribute.Status)
	assert.Contains(t, attribute.Stderr, `//:s: cannot allow "skill-lung"`)
	flag := testkit.Try(t, w.Agentpack("build", "//:s", "--allow", "skill-lang"))
	assert.Equal(t, 2, flag.Status)
	assert.Contains(t, flag.Stderr, `cannot allow "skill-lang"`)
}
