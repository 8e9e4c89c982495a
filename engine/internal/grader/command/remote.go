package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

// gradeRemoteHome grades the home of another computer, which verify.py reaches for it. The two
// exchange lines of JSON. verify.py sends a listing. The grader then asks for a file's digest or
// for a copy, only as a check needs one, and ends with the grade. File names are percent-encoded.
func gradeRemoteHome(ctx context.Context, arguments []string, std streams) error {
	t, err := grader.ReadTask(arguments[0])
	if err != nil {
		return err
	}
	r := &remote{in: json.NewDecoder(std.in), out: json.NewEncoder(std.out)}
	if err := r.in.Decode(&r.listing); err != nil {
		return fmt.Errorf("the listing of the home cannot be read: %w", err)
	}
	grade, err := t.Grade(ctx, grader.Attempt{Home: r.home(), Reply: catalog.ReplyIn(arguments[1])})
	if err := errors.Join(err, r.broken); err != nil {
		return err
	}
	return r.out.Encode(map[string]any{"grade": grade, "watched": r.watched(grade)})
}

// listed is one entry of a listing.
type listed struct {
	Kind  string `json:"kind"`
	Size  int64  `json:"size"`
	Error string `json:"error"`
	// Bundles of earlier releases send none of these. A link has a target and the home's path, both encoded.
	Mode   *fs.FileMode `json:"mode"`
	Target string       `json:"target"`
	Home   string       `json:"home"`
}

// remote is the grader's end of the exchange.
type remote struct {
	in      *json.Decoder
	out     *json.Encoder
	listing map[string]listed // by encoded name
	asked   []string
	broken  error // The exchange itself failed, so no grade counts.
}

func decodedName(encoded string) string {
	name, err := url.PathUnescape(encoded)
	if err != nil {
		return encoded
	}
	return name
}

func (r *remote) home() *match.Home {
	home := &match.Home{Home: snapshot.Home{Files: new(tree.Plan), Unknown: map[string]string{}}}
	for _, encoded := range slices.Sorted(maps.Keys(r.listing)) {
		name, entry := decodedName(encoded), r.listing[encoded]
		switch {
		case entry.Kind == "folder":
			home.Folders = append(home.Folders, name)
		case entry.Kind == "file" && home.Files.Add(name, r.source(encoded), name) == nil:
		case entry.Error == "":
			home.Others = append(home.Others, name)
		}
		if entry.Target != "" {
			home.AddLink(name, snapshot.TargetOf(decodedName(entry.Target), decodedName(entry.Home)))
		} else if entry.Mode != nil {
			home.SetMode(name, *entry.Mode)
		}
		if entry.Error != "" {
			home.Unknown[name] = entry.Error
		}
	}
	return home
}

func (r *remote) source(encoded string) tree.Source {
	write := func(w io.Writer) error {
		copied, err := r.ask("copy", encoded)
		if err != nil {
			return err
		}
		return tree.File(copied).Copy(w)
	}
	sum := func() (tree.Sum, error) {
		digest, err := r.ask("digest", encoded)
		if err != nil {
			return tree.Sum{}, err
		}
		return tree.ParseSum(digest)
	}
	return tree.Remote(r.listing[encoded].Size, write, sum)
}

func (r *remote) ask(what, encoded string) (string, error) {
	r.asked = append(r.asked, encoded)
	var answer struct{ Value, Error string }
	if r.broken == nil {
		r.broken = r.out.Encode(map[string]string{"ask": what, "name": encoded})
	}
	if r.broken == nil {
		r.broken = r.in.Decode(&answer)
	}
	if answer.Error != "" {
		return "", &fs.PathError{Op: "read", Path: decodedName(encoded), Err: errors.New(answer.Error)}
	}
	return answer.Value, r.broken
}

// watched names the files that the grade rests on, so that only a change to those delays the verdict.
func (r *remote) watched(grade grader.Grade) []string {
	named := map[string]bool{}
	for _, c := range grade.Checks {
		named[c.File] = true
		for _, difference := range c.Differences {
			named[difference.File] = true
		}
	}
	watched := append([]string{}, r.asked...)
	for encoded := range r.listing {
		if named[decodedName(encoded)] {
			watched = append(watched, encoded)
		}
	}
	return watched
}
