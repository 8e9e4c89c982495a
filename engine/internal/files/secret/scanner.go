package secret

import "bytes"

const (
	windowSize = 256 << 10
	// overlap is the longest secret that is found wherever it lies: a PEM file
	// of a 16384-bit RSA key fits.
	overlap = 16 << 10
)

// Scanner looks for a secret in what is written to it, in constant memory. The
// zero value is ready.
type Scanner struct {
	window  []byte
	lines   int  // in what has left the window
	started bool // the window no longer begins where the content does
	wide    bool
	match   Match
}

// Reset readies the scanner for other content.
func (s *Scanner) Reset() { *s = Scanner{window: s.window[:0]} }

// Write never fails.
func (s *Scanner) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0 && s.match.Kind == ""; {
		if len(s.window) == windowSize {
			s.slide()
		}
		n := min(len(rest), windowSize-len(s.window))
		s.window, rest = append(s.window, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

func (s *Scanner) slide() {
	s.scan(false)
	keep := overlap
	if s.wide {
		keep *= 2
	}
	s.lines += bytes.Count(s.window[:windowSize-keep], []byte{'\n'})
	s.window = s.window[:copy(s.window, s.window[windowSize-keep:])]
	s.started = true
}

// Match ends the content and returns its first secret.
func (s *Scanner) Match() Match {
	if s.match.Kind == "" {
		s.scan(true)
	}
	return s.match
}

// Find returns the first secret in content that is in memory already.
func Find(content []byte) Match {
	var scanner Scanner
	_, _ = scanner.Write(content)
	return scanner.Match()
}

func (s *Scanner) scan(last bool) {
	data := s.window
	if !s.started {
		if isKeyFile(data) {
			s.match = Match{Kind: privateKey}
			return
		}
		s.wide = bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
	}
	if s.wide {
		// Secrets are ASCII, which UTF-16 only pads with zeros.
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	at, kind := findToken(data, !s.started, last)
	if key := findArmoredKey(data); key >= 0 && (kind == "" || key < at) {
		at, kind = key, privateKey
	}
	if kind != "" {
		s.match = Match{Kind: kind, Line: 1 + s.lines + bytes.Count(data[:at], []byte{'\n'})}
	}
}
