package document

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// PDFium runs as WebAssembly. It sees no file and so no font of the machine, and gives the same pixels on every
// platform, whether it is interpreted or compiled. Compiling it costs as much as interpreting six pages, and makes it
// twenty times as fast. So a process interprets until it has met that much work, and compiles from then on.
const (
	maxInterpretedPages = 6
	maxInterpretedTime  = 8 * time.Second

	// The compiled reader gets this long for a file, and more for each page that it finishes.
	pdfTime, pdfTimePerPage = 15 * time.Second, 500 * time.Millisecond
	pdfMemoryBytes          = 1 << 30
)

var (
	interpretedPDFium = sync.OnceValue(func() pdfium.Pool { return startPDFium(wazero.NewRuntimeConfigInterpreter()) })
	compiledPDFium    = sync.OnceValue(func() pdfium.Pool { return startPDFium(wazero.NewRuntimeConfig()) })
	pdfPagesMet       atomic.Int64
)

func startPDFium(runtime wazero.RuntimeConfig) pdfium.Pool {
	const wasmPageBytes = 64 << 10
	pool, err := webassembly.Init(webassembly.Config{
		// Without an empty FSConfig, the library would mount the machine's root.
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard, MaxTotal: -1,
		RuntimeConfig: runtime.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCloseOnContextDone(true).WithMemoryLimitPages(pdfMemoryBytes / wasmPageBytes).WithDebugInfoEnabled(false),
	})
	if err != nil {
		// No file has been seen yet, so this is a fault of the machine and must not become a verdict.
		panic(err)
	}
	return pool
}

// pdfSession is a fresh PDFium, which is stopped when its time is up.
type pdfSession struct {
	pdfium.Pdfium
	isInterpreted bool
	deadline      time.Time
	timer         *time.Timer
}

// withPDFium runs read, and once more if the interpreter proves too slow for it.
func withPDFium(read func(*pdfSession)) {
	if pdfPagesMet.Load() <= maxInterpretedPages {
		isLate, err := runPDFium(interpretedPDFium(), true, maxInterpretedTime, read)
		if err == nil {
			return
		} else if !isLate && pdfPagesMet.Load() <= maxInterpretedPages {
			fail("%w", err)
		}
		pdfPagesMet.Add(maxInterpretedPages + 1)
	}
	if isLate, err := runPDFium(compiledPDFium(), false, pdfTime, read); err != nil && isLate {
		fail("drawing it takes longer than %w of %v and %v a page", errLimit, pdfTime, pdfTimePerPage)
	} else if err != nil {
		fail("%w", err)
	}
}

func runPDFium(pool pdfium.Pool, isInterpreted bool, allowed time.Duration, read func(*pdfSession)) (isLate bool, err error) {
	instance, err := pool.GetInstanceWithContext(context.Background())
	if err != nil {
		panic(err)
	}
	// Killing an instance frees its memory, and is the one way to stop a call that does not return.
	kill := sync.OnceFunc(func() { _ = instance.Kill() })
	defer kill()
	s := &pdfSession{Pdfium: instance, isInterpreted: isInterpreted, deadline: time.Now().Add(allowed), timer: time.AfterFunc(allowed, kill)}
	defer s.timer.Stop()
	err = attempt(func() { read(s) })
	return time.Now().After(s.deadline), err
}

// expect gives up the interpreter if the pages to come are too many for it.
func (s *pdfSession) expect(pages int) {
	if pdfPagesMet.Add(int64(pages)) > maxInterpretedPages && s.isInterpreted {
		fail("it needs the compiled reader")
	}
}

func (s *pdfSession) finishPage() {
	s.deadline = s.deadline.Add(pdfTimePerPage)
	s.timer.Reset(time.Until(s.deadline))
}
