package scrub

// syntax follows a well-formed document byte by byte, to tell its values from
// its names.
type syntax interface {
	step(c byte)
	inValue() bool
}

type jsonSyntax struct {
	open              []byte // the brackets around this place
	keyNext           bool
	inString, escaped bool
}

func (s *jsonSyntax) inValue() bool { return s.inString && !s.keyNext && !s.escaped }

func (s *jsonSyntax) step(c byte) {
	switch {
	case s.escaped:
		s.escaped = false
	case s.inString:
		s.escaped, s.inString = c == '\\', c != '"'
	case c == '"':
		s.inString = true
	case c == '{' || c == '[':
		s.open, s.keyNext = append(s.open, c), c == '{'
	case (c == '}' || c == ']') && len(s.open) > 0:
		s.open = s.open[:len(s.open)-1]
	case c == ',':
		s.keyNext = len(s.open) > 0 && s.open[len(s.open)-1] == '{'
	case c == ':':
		s.keyNext = false
	}
}

type xmlSyntax struct {
	recent  [3]byte
	inTag   bool
	quote   byte   // of the attribute value around this place
	closing string // of the comment or CDATA section around this place
}

func (s *xmlSyntax) inValue() bool { return !s.inTag || s.quote != 0 }

func (s *xmlSyntax) step(c byte) {
	s.recent = [3]byte{s.recent[1], s.recent[2], c}
	switch {
	case s.closing != "":
		if string(s.recent[:]) == s.closing {
			s.closing = ""
		}
	case s.quote != 0:
		if c == s.quote {
			s.quote = 0
		}
	case !s.inTag:
		s.inTag = c == '<'
	case string(s.recent[:]) == "<!-":
		s.inTag, s.closing = false, "-->"
	case string(s.recent[:]) == "<![":
		s.inTag, s.closing = false, "]]>"
	case c == '"' || c == '\'':
		s.quote = c
	case c == '>':
		s.inTag = false
	}
}
