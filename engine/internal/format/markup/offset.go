package markup

// Source is the document as it is read: without a byte order mark, and with line feeds for all line ends.
func (s *Scanner) Source() string { return s.source }

// Offset is where in Source the last token ends and the next begins.
func (s *Scanner) Offset() int { return s.at }
