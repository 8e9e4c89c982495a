package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var roomy = Options{MaxElements: 1000, MaxDepth: 100, Decoded: true}

// Each fault breaks a rule of XML 1.0 or of its namespaces.
var faults = map[string]string{
	`<svg><use xlink:href="#a"/></svg>`:               "a prefix without a namespace",
	`<a><b xmlns:t="u"/><t:c/></a>`:                   "a prefix without a namespace",
	`<a xmlns:t=""/>`:                                 "a prefix without a namespace",
	`<a b="1" b="2"/>`:                                "a repeated attribute",
	`<a xmlns:s="u" xmlns:t="u" s:b="1" t:b="2"/>`:    "a repeated attribute",
	`<!--c--><?xml version="1.0"?><a/>`:               "a misplaced or malformed XML declaration",
	` <?xml version="1.0"?><a/>`:                      "a misplaced or malformed XML declaration",
	`<?xml version="1.0"encoding="UTF-8"?><a/>`:       "a misplaced or malformed XML declaration",
	`<a xmlns:xml="u"/>`:                              "a reserved prefix or namespace",
	`<a xmlns="http://www.w3.org/2000/xmlns/"/>`:      "a reserved prefix or namespace",
	`<t:u:a xmlns:t="u"/>`:                            "a misplaced colon",
	`<?a:b?><a/>`:                                     "a misplaced colon",
	`<a/><a/>`:                                        "content outside the root element",
	``:                                                "content outside the root element",
	`<a b="1"c="2"/>`:                                 "a malformed tag",
	`<a b="<"/>`:                                      "a value that is not closed",
	`<a></ab>`:                                        "an end tag that does not match",
	`<a>]]></a>`:                                      "]]> outside a CDATA section",
	`<a>&nbsp;</a>`:                                   "an unknown entity",
	`<a>&#xD800;</a>`:                                 "a forbidden character",
	"<a>12345678\x0b12345678</a>":                     "a forbidden character",
	"<a>12345678\xe912345678</a>":                     "a forbidden character",
	`<a><!-- -- --></a>`:                              "no > where one is needed",
	`<!DOCTYPE a [<!ELEMENT a (b,c|d)>]><a/>`:         "no ) where one is needed",
	`<!DOCTYPE a [<!ATTLIST a b TEXT #IMPLIED>]><a/>`: "no ( where one is needed",
}

func TestWhatIsNotWellFormedIsRefused(t *testing.T) {
	for source, fault := range faults {
		_, err := Parse(source, roomy)
		assert.Equal(t, &SyntaxError{Line: 1, Fault: fault}, err, source)
	}
	_, err := Parse("<a>\r\n\r<b></a>", roomy)
	assert.EqualError(t, err, "it is not well-formed XML: line 3 has an end tag that does not match")
}

func TestTheInternalSubsetSuppliesDefaults(t *testing.T) {
	root, err := Parse(`<!DOCTYPE a [<!ELEMENT a (b?, (c | d)*)+> <!ELEMENT b (#PCDATA | c)*> <!NOTATION n PUBLIC "p"> <!-- ] -->
		<!ATTLIST a fill CDATA "red" size (1|2) "1" ids IDREFS #IMPLIED xmlns:t CDATA #FIXED "u"> <!ATTLIST a fill CDATA "blue">]>
		<a size="2" ids=" x  y "><t:b/></a>`, roomy)
	require.NoError(t, err)
	assert.Equal(t, []string{"red", "2", "x y", "u"}, []string{root.Get("fill"), root.Get("size"), root.Get("ids"), root.At("b").Namespace()})

	for _, source := range []string{`<!DOCTYPE a [<!ENTITY b "c">]><a/>`, `<!DOCTYPE a SYSTEM "a.dtd"><a b="&c;"/>`} {
		_, err = Parse(source, roomy)
		assert.ErrorIs(t, err, ErrEntities, source)
	}
}

func TestTheTreeIsComplete(t *testing.T) {
	root, err := Parse("\ufeff<a xmlns='d' xmlns:t='u' b='1\r\n&#10;2' t:b='3'>x<!---->y<t:c>&lt;</t:c><![CDATA[&]]>z<e xmlns=''/></a>", roomy)
	require.NoError(t, err)
	assert.Equal(t, []Attribute{{Name{"b", "b", ""}, "1 \n2"}, {Name{"t:b", "b", "u"}, "3"}}, root.Attributes())
	assert.Equal(t, []string{"d", "u", ""}, []string{root.Namespace(), root.At("c").Namespace(), root.First("e").Namespace()})
	assert.Equal(t, []string{"xy", "&z", "xy<&z"}, []string{root.Text(), root.At("c").Tail(), root.Content()})
}

func TestVisitedElementsDoNotCountAgainstTheLimit(t *testing.T) {
	source := "<s>" + strings.Repeat(`<row><c a="1">x</c>,<c/></row><row><c/></row>`, 300) + "</s>"
	_, err := Parse(source, roomy)
	require.ErrorIs(t, err, ErrLimit)

	var seen []string
	options := roomy
	options.Visitors = []Visitor{{Name: "row", Visit: func(row *Element) { seen = append(seen, row.At("c").Get("a")+row.Content()) }}}
	_, err = Parse(source, options)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]string{"1x,", ""}, 300), seen)
}

// A transcript lists a document's tags and text. encoding/xml does not normalise attribute values, so this does.
type transcript struct{ strings.Builder }

var spaces = strings.NewReplacer("\n", " ", "\t", " ", "\r", " ")

func (t *transcript) name(namespace, local string) {
	fmt.Fprintf(t, "\x00{%s}%s\x00", spaces.Replace(namespace), local)
}

func byScanner(source string) (string, error) {
	var out transcript
	scanner := NewScanner(source)
	for kind := scanner.Next(); kind != Done; kind = scanner.Next() {
		switch kind {
		case Start:
			out.name(scanner.Name.Namespace, scanner.Name.Local)
			for _, attribute := range scanner.Attributes {
				if attribute.Namespace != declarationNamespace {
					out.name(attribute.Namespace, attribute.Local+"="+spaces.Replace(attribute.Value))
				}
			}
		case End:
			out.name("", "/")
		case Text:
			out.WriteString(scanner.Text)
		}
	}
	return out.String(), scanner.Err()
}

func byLibrary(source string) (string, error) {
	var out transcript
	decoder, depth := xml.NewDecoder(strings.NewReader(source)), 0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			out.name(token.Name.Space, token.Name.Local)
			for _, attribute := range token.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name != (xml.Name{Local: "xmlns"}) {
					out.name(attribute.Name.Space, attribute.Name.Local+"="+spaces.Replace(attribute.Value))
				}
			}
		case xml.EndElement:
			depth--
			out.name("", "/")
		case xml.CharData:
			if depth > 0 {
				out.Write(token)
			}
		}
	}
}

// unchecked has the faults that encoding/xml lets pass.
var unchecked = []string{
	"a prefix without a namespace", "a repeated attribute", "a reserved prefix or namespace", "a misplaced colon",
	"a misplaced or malformed XML declaration", "content outside the root element", "a declaration within an element",
	"a forbidden character", "a malformed tag", "no space where one is needed",
}

var (
	// encoding/xml has the names of the fourth edition, reads only version 1.0 in UTF-8, and refuses ]]> in a value.
	narrower = regexp.MustCompile(`invalid XML name|unsupported version|Decoder.CharsetReader|unescaped ]]>`)
	// encoding/xml skips a DOCTYPE without parsing it, and confuses a namespace named xmlns with a declaration.
	misread = regexp.MustCompile(`<!DOCTYPE|["']xmlns["']`)
)

// compare reports whether the scanner accepted the source.
func compare(t *testing.T, source string) bool {
	ours, err := byScanner(source)
	theirs, libraryErr := byLibrary(source)
	var syntax *SyntaxError
	switch {
	case misread.MatchString(source):
	case err == nil && libraryErr == nil:
		require.Equal(t, theirs, ours, "%q", source)
	case err == nil:
		require.Regexp(t, narrower, libraryErr.Error(), "only the scanner accepts %q", source)
	case libraryErr == nil && errors.As(err, &syntax):
		require.Contains(t, unchecked, syntax.Fault, "only the library accepts %q", source)
	}
	return err == nil
}

var sound = []string{
	`<?xml version="1.0" encoding='UTF-8' standalone="yes" ?>` + "\r\n<!-- c --><a/>\n<?p x?y?>",
	`<p:a xmlns:p="u" xmlns="d" p:b='&quot;>' b = "x` + "\t\r\n" + `&#9;"><c xml:space="preserve"> </c><p:d xmlns:p="v"/><p:d/></p:a >`,
	"<é _x.1-2=''>&amp;&#x1F600;&#13;]]\r<![CDATA[ <]\r\n ]]><!-- - --><?p?>\u00a0<b><b></b></b></é>",
	`<!DOCTYPE a PUBLIC "p" 's' [<!ELEMENT a (b,(c|d)*)><!ATTLIST a b (x|y) "x">]><a/>`,
}

func FuzzScannerAgainstEncodingXML(f *testing.F) {
	for _, source := range sound {
		f.Add(source)
	}
	for source := range faults {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { compare(t, source) })
}

func TestSeededMutationsAgainstEncodingXML(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := append(strings.Fields(`< > / & ; : = " ' - -- ? ! [ ] ]]> # x 0 xml xmlns p: <b> </b> <b/> &lt; é`), "", " ", "\r", "\n", "\x1f", "\xff")
	accepted := map[bool]int{}
	for range 40_000 {
		source := sound[random.IntN(len(sound))]
		for range 1 + random.IntN(2) {
			at := random.IntN(len(source) + 1)
			source = source[:at] + pieces[random.IntN(len(pieces))] + source[min(at+random.IntN(3), len(source)):]
		}
		accepted[compare(t, source)]++
	}
	assert.Greater(t, min(accepted[true], accepted[false]), 2000)
}
