//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const bundle = "agentpack-bin/env"

func (b bench) workbook() {
	const book = "right/Documents/orders.xlsx"
	w := b.workspace("workbook", "", nil)
	measure.Run(w.folder, b.python, filepath.Join(b.scripts, "workbooks.py"), strconv.Itoa(*cells))
	python := func(arguments ...string) func() measure.Sample {
		return func() measure.Sample { return measure.Run(w.folder, append([]string{b.python}, arguments...)...) }
	}
	rows := []row{
		{"openpyxl loads it", python("-c", "import openpyxl, sys; openpyxl.load_workbook(sys.argv[1])", book)},
		{"`agentpack build` proves the task", w.prove},
		{"`task grade`, a right home", func() measure.Sample { return w.grade("right", "scores 1") }},
		{"`task grade`, a wrong home", func() measure.Sample { return w.grade("wrong", "expected 42, saw 24") }},
		{"`verify.py --home`, a right home", python(bundle+"/artifacts/edit-check/verify.py", "--home", "right")},
	}
	heading(fmt.Sprint(*cells, " cells, whole process"), "Time", "Speed against openpyxl", "Peak memory")
	samples := inTurns(rows)
	for i, s := range samples {
		fmt.Printf("| %s | %s | %.1fx | %d MiB |\n", rows[i].name, s.Time(), samples[0].Wall.Seconds()/s.Wall.Seconds(), s.PeakMiB)
	}

	rows = []row{
		{"python-calamine reads its values", func() measure.Sample { return w.resident("calamine", book) }},
		{"openpyxl loads it", func() measure.Sample { return w.resident("openpyxl", book) }},
		{"`Grader`, a right home", func() measure.Sample { return w.resident("grader", bundle, "right", "1", "1", "1") }},
		{"`Grader`, a wrong home", func() measure.Sample { return w.resident("grader", bundle, "wrong", "0", "1", "1") }},
	}
	heading(fmt.Sprint(*cells, " cells, in a running process"), "Time", "Speed against calamine")
	samples = inTurns(rows)
	for i, s := range samples {
		fmt.Printf("| %s | %s | %.2fx |\n", rows[i].name, s.Time(), samples[0].Wall.Seconds()/s.Wall.Seconds())
	}
}

func (b bench) smallFile() {
	const homes = 4000
	// The right home has other bytes than the solution, or its digest alone would pass it.
	w := b.workspace("small", "", map[string]string{
		"seed/Documents/list.txt": "eggs\nbread\n", "solution/Documents/list.txt": "eggs\nbread\nmilk\n",
		"right/Documents/list.txt": "eggs\r\nbread\r\nmilk", "wrong/Documents/list.txt": "eggs\nbread\nsilk\n",
	})
	w.prove()
	grader := func(home, reward, threads string) func() measure.Sample {
		return func() measure.Sample { return w.resident("grader", bundle, home, reward, strconv.Itoa(homes), threads) }
	}
	rows := []row{{"A right home", grader("right", "1", "1")}, {"A wrong home", grader("wrong", "0", "1")}, {"A right home, from 8 threads", grader("right", "1", "8")}}
	heading("A three-line file through `Grader`", "Homes a second")
	for i, s := range inTurns(rows) {
		fmt.Printf("| %s | %.0f (%.0f–%.0f) |\n", rows[i].name, homes/s.Wall.Seconds(), homes/s.Longest.Seconds(), homes/s.Shortest.Seconds())
	}
}

// numberedRows is a table whose first column counts its rows. With a seed other than 0 they are shuffled first.
func numberedRows(count int, seed uint64) string {
	records := make([]string, count)
	for i := range records {
		records[i] = fmt.Sprintf("Customer %d,%d", i, i%97)
	}
	if seed != 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(count, func(i, j int) { records[i], records[j] = records[j], records[i] })
	}
	var table strings.Builder
	for i, record := range records {
		fmt.Fprintf(&table, "%d,%s\n", i+1, record)
	}
	return table.String()
}

func (b bench) freeOrder() {
	var rows []row
	for _, count := range []int{2_000, 20_000} {
		w := b.workspace(fmt.Sprint("order-", count), `free.order(), free.at("A:A")`, map[string]string{
			"seed/Documents/t.csv": numberedRows(count-1, 0), "solution/Documents/t.csv": numberedRows(count, 0), "right/Documents/t.csv": numberedRows(count, 1),
		})
		w.prove()
		rows = append(rows, row{fmt.Sprint(count, " shuffled rows"), func() measure.Sample { return w.grade("right", "scores 1") }})
	}
	heading("`task grade` with `free.order()` and `free.at(\"A:A\")`", "Time", "Cost")
	samples := inTurns(rows)
	for i, s := range samples {
		fmt.Printf("| %s | %s | %.1fx |\n", rows[i].name, s.Time(), s.Wall.Seconds()/samples[0].Wall.Seconds())
	}
}

func (b bench) largeFiles() {
	var rows []row
	for _, file := range []struct{ title, name, opening, unit, closing string }{
		{"A CSV of quotes", "t.csv", "name,note\nAnn,\"", `""`, "\"\n"},
		{"JSON of escapes", "t.json", `{"note": "`, `\n`, `"}`},
	} {
		path := "/Documents/" + file.name
		w := b.workspace(file.name, "", map[string]string{
			"seed" + path: file.opening + "a" + file.closing, "solution" + path: file.opening + "b" + file.closing, "wrong" + path: file.opening,
		})
		// The file is written in pieces, since Linux counts this program's memory in the peak of each that it starts.
		large, err := os.OpenFile(filepath.Join(w.folder, "wrong", path), os.O_WRONLY|os.O_APPEND, 0)
		measure.Check(err)
		megabyte := strings.Repeat(file.unit, 1_000_000/len(file.unit))
		for _, piece := range append(slices.Repeat([]string{megabyte}, 100), file.closing) {
			_, err := large.WriteString(piece)
			measure.Check(err)
		}
		measure.Check(large.Close())
		w.prove()
		rows = append(rows, row{file.title, func() measure.Sample { return w.grade("wrong", "scores 0") }})
	}
	heading("`task grade` on 100 MB", "Time", "Peak memory")
	for i, s := range inTurns(rows) {
		fmt.Printf("| %s | %s | %d MiB |\n", rows[i].name, s.Time(), s.PeakMiB)
	}
}
