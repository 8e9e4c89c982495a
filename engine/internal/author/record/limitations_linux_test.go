package record

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/author/x11"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestEachGapOfARecordingIsNamed(t *testing.T) {
	w := watchHome(t, map[string]string{"app/large": "12345", "other/a": "", "other/b": "", "other/c": ""}, func(w *watchedHome) {
		limits := DefaultLimits
		limits.FileBytes = 4
		w.scope.limit, w.content = 4, newContent(t.TempDir(), limits)
	})
	r := &recorder{desktop: &x11.Desktop{Home: w.dir}, history: *w.history}
	r.Findings, r.Entries, r.Duration = new(finding.List), w.scope.limit, time.Minute
	r.result.State = w.stored
	r.result.Session = capture.Session{EndReason: string(x11.TimeLimit), OpenedFiles: []capture.OpenedFile{{Path: w.dir + "/other/a"}}}
	r.result.State.UnretainedOpenedDirectories = r.unretainedFolders()
	r.warnOfGaps()
	for _, want := range []string{
		`its limit of 1m0s.*\[time-limit-reached\]`,
		`No window of the application has a class.*\[window-without-class\]`,
		`stopped at 4 paths.*\[walk-incomplete\]`,
		`not kept: ~/app/large .*\[content-not-kept\]`,
		`not kept: ~/other\..*\[opened-folder-not-kept\]`,
	} {
		assert.Regexp(t, want, strings.Join(r.Findings.Warnings(), "\n"))
	}
}

func TestAProgramOfNoPackageIsWarnedOf(t *testing.T) {
	testkit.Program(t, "dpkg-query")
	w := watchHome(t, map[string]string{"sketch": "#!/bin/sh\n"}, asScratch)
	r := &recorder{history: *w.history}
	r.Findings = new(finding.List)
	require.NoError(t, r.describeProgram(t.Context(), x11.Command{Program: w.dir + "/sketch"}))
	assert.Regexp(t, `No Debian package owns .*/sketch, .*\[package-sources-unknown\]`, r.Findings.Warnings())
}
