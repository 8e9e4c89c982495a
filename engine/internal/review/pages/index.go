package pages

import (
	"cmp"
	"encoding/json"
	"html/template"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// taskRow is a task in the index.
type taskRow struct {
	Name, Page, Prompt string
	Facets             map[string][]string
	Places             []sharedPlace
	// Graded counts the rollouts that have a reward, and Errors the others.
	Graded, Solved, Errors int
	rewards                float64
}

func rowOf(page taskPage) *taskRow {
	prompt, _, _ := strings.Cut(page.Prompt, "\n\n")
	row := &taskRow{Name: page.Name, Page: pageName(page.Name), Prompt: prompt, Facets: page.facets(), Places: page.Places}
	for _, rollout := range page.Rollouts {
		row.add(rollout)
	}
	switch {
	case row.Graded == 0:
	case row.Solved == 0:
		row.Facets["outcome"] = []string{"solved by nobody"}
	case row.Solved == row.Graded:
		row.Facets["outcome"] = []string{"solved by everybody"}
	default:
		row.Facets["outcome"] = []string{"solved by some"}
	}
	return row
}

func (r *taskRow) add(rollout *rolloutRow) {
	if rollout.Grade == nil {
		r.Errors++
		return
	}
	r.Graded++
	r.Solved += rollout.Grade.Score
	r.rewards += rollout.Grade.Reward
}

// PassRate is the share of the graded rollouts that scored 1.
func (r *taskRow) PassRate() float64 { return float64(r.Solved) / float64(max(r.Graded, 1)) }

// MeanReward differs from PassRate under partial credit.
func (r *taskRow) MeanReward() float64 { return r.rewards / float64(max(r.Graded, 1)) }

// FacetsJSON is for the page's script.
func (r *taskRow) FacetsJSON() string {
	encoded, _ := json.Marshal(r.Facets) // Facets holds only texts.
	return string(encoded)
}

type filter struct {
	Name   string
	Values []string
}

// indexPage is the body of the index.
type indexPage struct {
	Rows       []*taskRow
	Filters    []filter
	HasReports bool

	HasJob             bool
	Total              *taskRow
	Nobody, Everybody  int
	Places             []sharedPlace
	Ungraded, Regraded []*rolloutRow
}

func (s *site) writeIndex(rows []*taskRow) error {
	page := indexPage{Rows: rows, Total: new(taskRow), HasReports: len(s.reports) > 0, HasJob: len(s.Trials) > 0}
	for _, name := range []string{"environment", "family", "metadata", "finding", "outcome"} {
		var values []string
		for _, row := range rows {
			values = append(values, row.Facets[name]...)
		}
		if slices.Sort(values); values != nil {
			page.Filters = append(page.Filters, filter{name, slices.Compact(values)})
		}
	}
	for _, row := range rows {
		page.Places = append(page.Places, row.Places...)
		if row.Graded > 0 && row.Solved == 0 {
			page.Nobody++
		} else if row.Graded > 0 && row.Solved == row.Graded {
			page.Everybody++
		}
	}
	slices.SortStableFunc(page.Places, func(a, b sharedPlace) int { return cmp.Compare(b.Failing, a.Failing) })
	all := slices.Concat(slices.Collect(maps.Values(s.rollouts))...)
	slices.SortFunc(all, func(a, b *rolloutRow) int { return strings.Compare(a.Name, b.Name) })
	for _, rollout := range all {
		if page.Total.add(rollout); rollout.Grade == nil {
			page.Ungraded = append(page.Ungraded, rollout)
		} else if rollout.IsChanged() {
			page.Regraded = append(page.Regraded, rollout)
		}
	}
	name, err := filepath.Abs(s.Artifact)
	if err != nil {
		return err
	}
	return s.writePage("index.html", "index", frame{Title: filepath.Base(name), Script: template.JS(asset("filter.mjs")), Body: page})
}
