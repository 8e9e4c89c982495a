package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/agentpack/rules_agentpack/engine/internal/grader"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/catalog"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/check"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/match"
)

// request asks for one grade. The home's path is percent-encoded, since it need not be UTF-8.
type request struct {
	ID    int    `json:"id"`
	Task  string `json:"task"`
	Home  string `json:"home"`
	Reply string `json:"reply"`
	// Answer stands for a reply that gives it.
	Answer string `json:"answer"`
}

// reply answers the request of its ID. The first reply has the ID 0, and describes the artifact.
type reply struct {
	ID     int           `json:"id"`
	Error  string        `json:"error,omitempty"`
	Grade  *grader.Grade `json:"grade,omitempty"`
	Tasks  []string      `json:"tasks,omitempty"`
	Grader string        `json:"grader,omitempty"`
}

// serve is the resident process of agentpack.Grader. It answers lines of JSON, as each is
// done and so in any order, until its input ends.
func serve(ctx context.Context, arguments []string, std streams) error {
	s := &server{out: json.NewEncoder(std.out), slots: make(chan struct{}, max(2, runtime.GOMAXPROCS(0)))}
	tasks, err := catalog.Open(arguments[0])
	if err != nil {
		s.send(reply{Error: err.Error()})
		return nil
	}
	s.tasks = taskCache{catalog: tasks, kept: map[string]keptTask{}}
	s.send(reply{Tasks: tasks.Names(), Grader: match.Source})

	// A grade that is under way is stopped and awaited, so that it removes its temporary files.
	ctx, stop := context.WithCancelCause(ctx)
	go func() { stop(s.receive(ctx, std.in)) }()
	<-ctx.Done()
	for range cap(s.slots) {
		s.slots <- struct{}{}
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type server struct {
	tasks   taskCache
	slots   chan struct{} // Each grade that is under way holds one, which bounds the memory.
	sending sync.Mutex
	out     *json.Encoder
}

func (s *server) receive(ctx context.Context, in io.Reader) error {
	for requests := json.NewDecoder(in); ; {
		var r request
		if err := requests.Decode(&r); err != nil {
			return err
		}
		go s.answer(ctx, r)
	}
}

func (s *server) answer(ctx context.Context, r request) {
	s.slots <- struct{}{}
	grade, err := s.grade(ctx, r)
	<-s.slots
	if err != nil {
		s.send(reply{ID: r.ID, Error: err.Error()})
	} else {
		s.send(reply{ID: r.ID, Grade: &grade})
	}
}

func (s *server) grade(ctx context.Context, r request) (grade grader.Grade, err error) {
	// A fault that one home provokes must not cost the other threads their grades.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error; please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	t, err := s.tasks.get(r.Task)
	if err != nil {
		return grade, err
	}
	return catalog.Grade(ctx, t, decodedName(r.Home), cmp.Or(check.AsReply(r.Answer), r.Reply))
}

func (s *server) send(r reply) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.out.Encode(r) // If the caller has gone, the input ends too.
}

// maxKeptScriptBytes bounds the tasks that stay parsed, by the size of their verify.py.
// That is some thousands of small tasks, or a few dozen with a large workbook each.
const maxKeptScriptBytes = 32 << 20

// taskCache reads each task once, and forgets the oldest when it is full.
type taskCache struct {
	catalog *catalog.Catalog

	lock  sync.Mutex
	kept  map[string]keptTask // by full name
	order []string
	bytes int64
}

type keptTask struct {
	task  *grader.Task
	bytes int64
}

func (c *taskCache) get(name string) (*grader.Task, error) {
	name, err := c.catalog.Resolve(name)
	if err != nil {
		return nil, err
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if kept, isKept := c.kept[name]; isKept {
		return kept.task, nil
	}
	t, err := c.catalog.Task(name)
	if err != nil {
		return nil, err
	}
	script, err := os.Stat(t.Script)
	if err != nil {
		return nil, err
	}
	c.bytes += script.Size()
	for c.bytes > maxKeptScriptBytes && len(c.order) > 0 {
		c.bytes -= c.kept[c.order[0]].bytes
		delete(c.kept, c.order[0])
		c.order = c.order[1:]
	}
	c.kept[name] = keptTask{t, script.Size()}
	c.order = append(c.order, name)
	return t, nil
}
