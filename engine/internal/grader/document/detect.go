package document

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/ini"
	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/unpack"
)

// Detect names the formats to try on a file, the best first. If none reads it,
// or there is none, it is compared by its bytes.
func Detect(name string, data []byte, require []string) (names []string) {
	for _, format := range table.detect(name, data, require) {
		names = append(names, format.Name)
	}
	return names
}

func (rows formats) detect(name string, data []byte, require []string) formats {
	sample := sniff.Head(name, data)
	at := slices.IndexFunc(rows, func(format Format) bool {
		return sample.Fits(format.signs) && (format.isAt == nil || format.isAt(name))
	})
	row := func(name string) Format {
		return rows[slices.IndexFunc(rows, func(format Format) bool { return format.Name == name })]
	}
	switch {
	case at < 0 && !sample.IsText && unpack.CompressionOf(data) != nil:
		return formats{row("compressed")}
	case at < 0 && !sample.IsText:
		return nil
	case at < 0 || slices.Contains(require, rows[at].asLinesFor):
		return formats{row("text")}
	case rows[at].isText:
		return formats{rows[at], row("text")}
	}
	return formats{rows[at]}
}

func extensionOf(s *sniff.Sample) string { return strings.ToLower(path.Ext(s.Name)) }

// isHidden tells an application's own files, whose names say little, from those that people name.
func isHidden(s *sniff.Sample) bool { return strings.Contains("/"+s.Name, "/.") }

// isCSVWith goes by the first line, in which the separator must outnumber the commas and semicolons.
func isCSVWith(separator rune) func(*sniff.Sample) bool {
	return func(s *sniff.Sample) bool {
		heading, _, _ := strings.Cut(s.Start(), "\n")
		count := func(r rune) int { return strings.Count(heading, string(r)) }
		return extensionOf(s) == ".csv" && count(separator) > count(',') && (separator == ';' || count(separator) > count(';'))
	}
}

func hasRoot(tag string) func(*sniff.Sample) bool {
	return func(s *sniff.Sample) bool {
		start := s.Start()
		return s.StartsWith("<") && strings.Contains(start[:min(len(start), 2048)], tag)
	}
}

func isDrawing(s *sniff.Sample) bool {
	return s.StartsWith("<") && (extensionOf(s) == ".svg" || extensionOf(s) == ".svgz")
}

// isNamedAsJSON also takes an application's file that starts with a comment.
func isNamedAsJSON(s *sniff.Sample) bool {
	return strings.HasPrefix(extensionOf(s), ".json") || isHidden(s) && s.StartsWith("/")
}

// isSettingsFile wants a group, and more assignments than other lines, so that a script stays text in order.
func isSettingsFile(s *sniff.Sample) bool {
	isNamed := slices.Contains([]string{".ini", ".cfg", ".conf", ".desktop", ".zim", ".geany"}, extensionOf(s))
	if !isNamed && !isHidden(s) && !strings.HasSuffix(s.Name, "rc") {
		return false
	}
	groups, balance := 0, 0
	for line := range ini.Lines(s.Text) {
		switch {
		case line.Kind == ini.Heading && !strings.ContainsAny(line.Group, "{,"):
			groups++
		case line.Kind == ini.Assignment:
			balance++
		default:
			balance--
		}
	}
	return groups > 0 && balance >= 0
}

// WriterOf names the program that saved an office file, without its version. It is empty for other files.
func WriterOf(data []byte) string {
	properties := sniff.Head("", data).Members("docProps/app.xml", "meta.xml")
	return strings.TrimSpace(pick(regexp.MustCompile(`(?:Application|generator)>([^/<$0-9]*)`).FindStringSubmatch(properties), 1))
}
