package pages

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/quote"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/review/job"
)

// rolloutRow is what the page of a task and the index keep of a rollout.
type rolloutRow struct {
	*job.Trial
	Page    string
	Summary string
	// tried has the first differences that the agent made, as opposed to work that it left undone.
	tried []match.Difference
}

// rolloutPage is the body of a rollout's page.
type rolloutPage struct {
	*job.Trial
	TaskPage             string
	Reply, Answer        string
	Screenshot           string
	Home                 *comparison
	KeepRight, KeepWrong string
}

func (s *site) writeRollouts(ctx context.Context) error {
	numbers := map[*job.Trial]int{}
	for i, trial := range s.Trials {
		numbers[trial] = i + 1
	}
	return job.Regrade(ctx, s.tasks, s.Trials, func(trial *job.Trial, graded *grader.Task, home *match.Home) error {
		row := &rolloutRow{Trial: trial, Page: "rollouts/" + strconv.Itoa(numbers[trial]) + ".html"}
		if err := s.writeRollout(row, graded, home); err != nil {
			return fmt.Errorf("%s: %w", trial.Folder, err)
		}
		// The page has every difference. Thousands of rollouts cannot all keep theirs.
		if trial.Grade != nil {
			trial.Grade.Checks, trial.Grade.Damage = nil, trial.Grade.Damage[:min(len(trial.Grade.Damage), 1)]
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.rollouts[trial.Task] = append(s.rollouts[trial.Task], row)
		s.Done(trial.Name)
		return nil
	})
}

func (s *site) writeRollout(row *rolloutRow, graded *grader.Task, home *match.Home) (err error) {
	page := rolloutPage{Trial: row.Trial, Reply: row.Reply()}
	page.Answer, _ = check.AnswerIn(page.Reply)
	if page.Screenshot, err = s.addScreenshot(row.Trial); err != nil {
		return err
	}
	if graded != nil {
		page.TaskPage = pageName(row.Task)
	}
	row.Summary = cmp.Or(row.Error, "no difference")
	if home != nil {
		keep := "agentpack task keep " + quote.Shell(s.Artifact) + " " + quote.Shell(row.Folder) + " --out CASES/"
		suffix := strings.ToLower(row.Name[strings.LastIndex(row.Name, "_")+1:])
		page.KeepRight, page.KeepWrong = keep+quote.Shell("right-"+suffix), keep+quote.Shell("wrong-"+suffix)
	}
	if row.Grade != nil && row.Grade.Score == 0 {
		failing := slices.DeleteFunc(slices.Clone(row.Grade.Checks), func(c grader.CheckGrade) bool { return c.Verdict == check.Pass })
		row.Summary = failing[0].Saw
		if home != nil {
			err = s.withSolution(graded, func(seed, solution *match.Home) (err error) {
				row.tried = triedPlaces(failing, seed, home, page.Answer != "")
				page.Home, err = s.compare(solution, home, failingFiles(failing), [2]string{"Solution", "This rollout"})
				return err
			})
		}
	}
	return cmp.Or(err, s.writePage(row.Page, "rollout", frame{Title: row.Name, Body: page}))
}

func failingFiles(failing []grader.CheckGrade) (names []string) {
	for _, c := range failing {
		for _, found := range c.Differences {
			names = append(names, found.File)
		}
		if c.Differences == nil && c.File != "" {
			names = append(names, c.File)
		}
	}
	return text.Unique(names)
}

func triedPlaces(failing []grader.CheckGrade, seed, home *match.Home, hasAnswer bool) (tried []match.Difference) {
	const maxTried = 20
	touched := match.Differing(seed, home)
	for _, c := range failing {
		found := c.Differences
		if found == nil {
			found = []match.Difference{{File: c.File, Address: "check " + c.ID, Expected: c.Expected, Saw: c.Saw}}
		}
		for _, each := range found {
			isTried := slices.Contains(touched, each.File) || each.Expected == "nothing" || each.File == "" && (hasAnswer || slices.ContainsFunc(touched, isDocument))
			if isTried && len(tried) < maxTried {
				tried = append(tried, each)
			}
		}
	}
	return tried
}

func isDocument(name string) bool { return !match.IsHidden(name) }

const maxScreenshotBytes = 32 << 20

// addScreenshot copies the agent's last one. Its first bytes, and not its name, say that it is a picture.
func (s *site) addScreenshot(trial *job.Trial) (string, error) {
	folder := filepath.Join(trial.Folder, "agent")
	entries, _ := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return !entry.Type().IsRegular() || !strings.HasPrefix(entry.Name(), "screenshot")
	})
	if len(entries) == 0 {
		return "", nil
	}
	last := slices.MaxFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(stepOf(a.Name()), stepOf(b.Name())) })
	data, err := tree.File(filepath.Join(folder, last.Name())).Read(maxScreenshotBytes)
	if err != nil {
		return "", nil //nolint:nilerr // The page says that there is none.
	}
	for ending, start := range map[string]string{".webp": "RIFF", ".png": "\x89PNG", ".jpg": "\xff\xd8\xff"} {
		if strings.HasPrefix(string(data), start) {
			return s.addPicture(data, ending)
		}
	}
	return "", nil
}

// stepOf reads the number in a name such as screenshot_ep12.webp. The one that has none was taken first.
func stepOf(name string) int {
	step, err := strconv.Atoi(strings.TrimFunc(name, func(r rune) bool { return r < '0' || r > '9' }))
	if err != nil {
		return -1
	}
	return step
}
