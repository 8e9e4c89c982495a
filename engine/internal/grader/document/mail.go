package document

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // This lets the library read every charset that mail is written in.
	"github.com/emersion/go-message/mail"

	"github.com/agentpack/rules_agentpack/engine/internal/format/sniff"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
)

const (
	// These fields name the program, say how the content is coded, or are a mailbox's own bookkeeping.
	mailNoise = `user-agent x-mailer mime-version content-type content-disposition content-transfer-encoding content-length lines
		x-uid x-imap x-imapbase x-mozilla-draft-info x-identity-key x-account-key`
	mailStamps  = "date message-id"
	mailRefusal = "it is not mail, or is damaged"
)

var mboxSeparator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\A|\n\r?\n)From [^\n]*\n`) })

// isMailbox also takes Thunderbird's, which have no extension.
func isMailbox(s *sniff.Sample) bool {
	first, rest, _ := strings.Cut(s.Text, "\n")
	field, _, hasColon := strings.Cut(rest, ":")
	return strings.HasPrefix(first, "From ") && hasColon && field != "" && !strings.ContainsAny(field, " \n") && strings.Contains(s.Text, "\nFrom:")
}

func (r *reading) mbox(data []byte) (messages []*Node) {
	separators := mboxSeparator().FindAllIndex(data, r.MaxPlaces+1)
	r.spend(len(separators))
	if len(bytes.TrimSpace(data)) > 0 && (separators == nil || separators[0][0] != 0) {
		fail("it is not a mailbox")
	}
	for i, separator := range separators {
		end := len(data)
		if i+1 < len(separators) {
			end = separators[i+1][0] + 1
		}
		content := bytes.ReplaceAll(data[separator[1]:end], []byte("\n>From "), []byte("\nFrom "))
		messages = append(messages, &Node{Kind: "message", Children: r.mail(content)})
	}
	return messages
}

func (r *reading) mail(data []byte) []*Node {
	return r.mailPart(mailEntity(message.Read(bytes.NewReader(data))), 0)
}

// mailEntity accepts a part in an unknown charset or coding, whose content then counts as it stands.
func mailEntity(entity *message.Entity, err error) *message.Entity {
	if err != nil && !message.IsUnknownCharset(err) && !message.IsUnknownEncoding(err) {
		fail(mailRefusal)
	}
	return entity
}

func (r *reading) mailPart(entity *message.Entity, depth int) []*Node {
	// Each level reads all that is within it once more.
	const costOfALevel = 10
	checkDepth(depth * costOfALevel)
	own, mediaType, fileName := r.mailFields(entity.Header)
	nodes := own.nodes()
	for _, n := range nodes {
		n.Type = when(isAmong(n.Name, mailStamps), Stamp)
	}
	if parts := entity.MultipartReader(); parts != nil {
		for part, err := parts.NextPart(); !errors.Is(err, io.EOF); part, err = parts.NextPart() {
			nodes = append(nodes, &Node{Kind: "piece", Children: r.mailPart(mailEntity(part, err), depth+1)})
		}
		return nodes
	}
	content := decoded(mailRefusal, func() ([]byte, error) { return io.ReadAll(entity.Body) })
	if fileName == "" && strings.HasPrefix(mediaType, "text/") {
		r.spend(bytes.Count(content, []byte("\n")))
		body := withLF(text.Mend(string(content)))
		if _, parameters, _ := entity.Header.ContentType(); strings.EqualFold(parameters["format"], "flowed") {
			body = unflowed(body, strings.EqualFold(parameters["delsp"], "yes"))
		}
		var lines []*Node
		for _, line := range splitLines(body) {
			lines = append(lines, &Node{Kind: Line, Value: line})
		}
		return append(nodes, r.withoutBlankEnd(lines)...)
	} else if mediaType == "message/rfc822" {
		fileName = "message.eml"
	}
	file := r.embedded(fileName, content)
	file.Name = "content"
	return append(nodes, file)
}

// unflowed joins the lines that a program wrapped, which end in a space. The line before a signature does too.
func unflowed(body string, dropsSpace bool) string {
	var joined strings.Builder
	for _, line := range splitLines(body) {
		line = strings.TrimPrefix(line, " ")
		if start, isWrapped := strings.CutSuffix(line, " "); isWrapped && line != "-- " {
			joined.WriteString(start + when(!dropsSpace, " "))
		} else {
			joined.WriteString(line + "\n")
		}
	}
	return joined.String()
}

func (r *reading) mailFields(header message.Header) (own facts, mediaType, fileName string) {
	own = facts{}
	for fields := header.Fields(); fields.Next(); {
		r.spend(1)
		name := strings.ToLower(fields.Key())
		// A value that cannot be decoded comes back as it stands.
		value, _ := fields.Text()
		if isAmong(name, "from to cc bcc reply-to sender") {
			if addresses, err := mail.ParseAddressList(fields.Value()); err == nil {
				var written []string
				for _, address := range addresses {
					written = append(written, words(address.Name, "<"+address.Address+">"))
				}
				value = strings.Join(slices.Sorted(slices.Values(written)), ", ")
			}
		}
		if !isAmong(name, mailNoise) {
			own.add(text.Mend(name), strings.Join(strings.Fields(text.Mend(value)), " "))
		}
	}
	mediaType, parameters, _ := header.ContentType()
	disposition, dispositionParameters, _ := header.ContentDisposition()
	own.add("content type", text.Mend(mediaType))
	own.add("disposition", text.Mend(unless(disposition, "inline")))
	all := Properties(parameters).with(dispositionParameters)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if value, err := new(mime.WordDecoder).DecodeHeader(all[name]); err == nil && (name == "name" || name == "filename") && fileName == "" {
			fileName = text.Mend(value)
		} else if !isAmong(name, "name filename boundary charset format delsp size creation-date modification-date") {
			own.add("parameter "+name, text.Mend(all[name]))
		}
	}
	own.add("file name", fileName)
	return own, mediaType, fileName
}
