package markup

import (
	"fmt"
	"slices"
	"strings"
)

// Doctype is a document type declaration. An identifier that is not given is nil.
type Doctype struct {
	Name               string
	PublicID, SystemID *string
}

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

func consistsOf(text, allowed string) bool { return strings.Trim(text, allowed) == "" }

// declaration reads <?xml ...?>, which may stand only at the very start.
func (s *Scanner) declaration() {
	if !s.take("<?xml") || !s.space() {
		s.at = 0
		return
	}
	isSpaced := true
	field := func(name string) (value string, isGiven bool) {
		if !isSpaced || !s.take(name) {
			return "", false
		}
		s.equals()
		value = s.literal()
		isSpaced = s.space()
		return value, true
	}
	version, _ := field("version")
	minor, isSound := strings.CutPrefix(version, "1.")
	isSound = isSound && minor != "" && consistsOf(minor, digits)
	if encoding, isGiven := field("encoding"); isGiven {
		s.Encoding = encoding
		isSound = isSound && encoding != "" && consistsOf(encoding[:1], letters) && consistsOf(encoding, letters+digits+"._-")
	}
	if standalone, isGiven := field("standalone"); isGiven {
		isSound = isSound && (standalone == "yes" || standalone == "no")
	}
	if !isSound || !s.take("?>") {
		// This fault is clearer than that of a single field.
		s.err, s.at = nil, 0
		s.fail("a misplaced or malformed XML declaration")
	}
}

func (s *Scanner) literal() string {
	if s.take(`"`) {
		return s.through(`"`)
	}
	s.expect("'")
	return s.through("'")
}

func (s *Scanner) doctype() {
	s.expectSpace()
	s.Doctype = &Doctype{Name: s.name().Written}
	if s.space() {
		s.Doctype.PublicID, s.Doctype.SystemID = s.identifiers()
		if s.Doctype.PublicID != nil && s.Doctype.SystemID == nil {
			s.fail("no system identifier")
		}
		s.space()
	}
	if s.take("[") {
		s.internalSubset()
		s.space()
	}
	s.expect(">")
}

func (s *Scanner) identifiers() (public, system *string) {
	if s.take("SYSTEM") {
		s.expectSpace()
		return nil, new(s.literal())
	}
	if !s.take("PUBLIC") {
		return nil, nil
	}
	s.expectSpace()
	public = new(s.literal())
	if !consistsOf(*public, letters+digits+" \n-'()+,./:=?;!*#@$_%") {
		s.fail("a forbidden character")
	}
	*public = strings.Join(strings.Fields(*public), " ")
	if s.space() && s.peek() != '>' {
		system = new(s.literal())
	}
	return public, system
}

func (s *Scanner) internalSubset() {
	for s.outsideRoot(); s.err == nil && !s.take("]"); s.outsideRoot() {
		switch {
		case s.take("<!ENTITY"), s.take("%"):
			s.stop(ErrEntities)
		case s.take("<!ATTLIST"):
			s.attributeList()
		case s.take("<!ELEMENT"):
			s.spacedName()
			if !s.take("EMPTY") && !s.take("ANY") {
				s.contentModel()
			}
		case s.take("<!NOTATION"):
			s.spacedName()
			if public, system := s.identifiers(); public == nil && system == nil {
				s.fail("no system identifier")
			}
		default:
			s.fail("an unknown declaration")
		}
		s.space()
		s.expect(">")
	}
}

func (s *Scanner) spacedName() string {
	s.expectSpace()
	name := s.name()
	s.expectSpace()
	return name.Written
}

// contentModel checks the grammar of what an element may hold. Documents are not validated against it.
func (s *Scanner) contentModel() {
	s.expect("(")
	s.space()
	if !s.take("#PCDATA") {
		s.particles(0)
		return
	}
	hasNames := false
	for s.space(); s.take("|"); s.space() {
		s.space()
		s.name()
		hasNames = true
	}
	s.expect(")")
	if !s.take("*") && hasNames {
		s.fail("no * where one is needed")
	}
}

const maxModelDepth = 1000

// particles reads a sequence or a choice, from after its opening bracket.
func (s *Scanner) particles(depth int) {
	if depth > maxModelDepth {
		s.stop(fmt.Errorf("its DOCTYPE is nested deeper than %w of %d levels", ErrLimit, maxModelDepth))
	}
	repetition := func() bool { return s.take("?") || s.take("*") || s.take("+") }
	separator := ""
	for more := true; more; more = s.take(separator) {
		s.space()
		if s.take("(") {
			s.particles(depth + 1)
		} else {
			s.name()
			repetition()
		}
		s.space()
		if separator == "" && s.peek() == '|' {
			separator = "|"
		} else if separator == "" {
			separator = ","
		}
	}
	s.expect(")")
	repetition()
}

// attributeLists has what the internal subset declares of attributes.
type attributeLists struct {
	lists    map[string]*attributeList // The key is an element's name as it is written.
	supplied int
}

type attributeList struct {
	// isTokens has each declared attribute, and is false for the type CDATA, whose spaces are kept.
	isTokens map[string]bool
	defaults []Attribute
}

// maxSupplied keeps a small document from growing through its defaults.
const maxSupplied = 1_000_000

func (s *Scanner) attributeList() {
	s.expectSpace()
	element := s.name().Written
	if s.lists == nil {
		s.lists = map[string]*attributeList{}
	}
	if s.lists[element] == nil {
		s.lists[element] = &attributeList{isTokens: map[string]bool{}}
	}
	list := s.lists[element]
	for s.space() && s.peek() != '>' {
		name := s.name()
		s.expectSpace()
		isTokens := s.attributeType()
		s.expectSpace()
		value, hasDefault := s.attributeDefault()
		// Of two declarations of one attribute, the first counts.
		if _, isDeclared := list.isTokens[name.Written]; isDeclared {
			continue
		}
		list.isTokens[name.Written] = isTokens
		if hasDefault {
			list.defaults = append(list.defaults, Attribute{name, value})
		}
	}
}

func (s *Scanner) attributeType() (isTokens bool) {
	if s.take("CDATA") {
		return false
	}
	if slices.ContainsFunc([]string{"IDREFS", "IDREF", "ID", "ENTITY", "ENTITIES", "NMTOKENS", "NMTOKEN"}, s.take) {
		return true
	}
	if s.take("NOTATION") {
		s.expectSpace()
	}
	s.expect("(")
	for choice := range strings.SplitSeq(s.through(")"), "|") {
		choice = strings.Trim(choice, Space)
		if choice == "" || strings.ContainsFunc(choice, func(r rune) bool { return r != ':' && !IsNameStart(r) && !isNameRest(r) }) {
			s.fail("no name where one is needed")
		}
	}
	return true
}

func (s *Scanner) attributeDefault() (value string, isGiven bool) {
	if s.take("#REQUIRED") || s.take("#IMPLIED") {
		return "", false
	}
	if s.take("#FIXED") {
		s.expectSpace()
	}
	return s.attributeValue(), true
}

// applyAttributeList supplies the defaults of a start tag, and collapses the spaces of its lists of tokens.
func (s *Scanner) applyAttributeList() {
	list := s.lists[s.Name.Written]
	if list == nil {
		return
	}
	given := map[string]bool{}
	for _, attribute := range s.Attributes {
		given[attribute.Written] = true
	}
	for _, attribute := range list.defaults {
		if !given[attribute.Written] {
			s.Attributes = append(s.Attributes, attribute)
			s.supplied++
			s.needsResolving = true
		}
	}
	if s.supplied > maxSupplied {
		s.stop(fmt.Errorf("its DOCTYPE supplies more than %w of %d attributes", ErrLimit, maxSupplied))
	}
	for i, attribute := range s.Attributes {
		if list.isTokens[attribute.Written] {
			s.Attributes[i].Value = strings.Join(strings.FieldsFunc(attribute.Value, func(r rune) bool { return r == ' ' }), " ")
		}
	}
}
