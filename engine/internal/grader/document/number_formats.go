package document

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// NumberCode is the property that has all of a cell's number format, in one spelling.
// The property "number format" has only its class, on which two people who are asked for a currency agree.
const NumberCode = "number code"

var numberCode = sync.OnceValue(func() (patterns struct {
	section, decoration, dateField, separator, literal, letters, digits, condition, token *regexp.Regexp
}) {
	patterns.section = regexp.MustCompile(`(?s)((?:"[^"]*"|[\\_*].|\[[^\]]*\]|[^;])*);`)
	patterns.decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[(?:[^hms\]]|ma)[^\]]*\]|am/pm`)
	patterns.dateField = regexp.MustCompile(`y+|m+|d+`)
	patterns.separator = regexp.MustCompile(`[ymd]["\\]?([-./])`)
	patterns.literal = regexp.MustCompile(`"[^"]*"|\\.`)
	patterns.letters = regexp.MustCompile(`[a-z0-9]+`)
	patterns.digits = regexp.MustCompile(`([0#?,]*[0#?])(?:\.([0#?]*))?(,*)`)
	patterns.condition = regexp.MustCompile(`\[([<>=]{1,2})(-?[0-9.]+)\]`)
	patterns.token = regexp.MustCompile(`"[^"]*"|[\\_*].|\[\$[^\]]*\]| `)
	return patterns
})

// cellStyle is a resolved format, whose number format may depend on the cell's value.
type cellStyle struct {
	format string // format is for a number in the first section, and for an empty cell.
	// sections is nil unless the number format hides or replaces some values.
	sections []numberSection
	forText  string
	isDate   bool
}

// numberSection is the format of the numbers that stand in a relation, such as "<", to a limit.
type numberSection struct {
	relation string
	limit    float64
	format   string
}

// newCellStyle adds a number format to the other properties. unread is what else the file says of that format.
func newCellStyle(look Properties, code, unread string) *cellStyle {
	code = strings.ToLower(code)
	sections := sectionsOf(code)
	look[NumberCode] = words(plainCode(sections), unread)
	class := numberClass(sections[0])
	formatAs := func(class string) string { return look.with(Properties{"number format": class}).Pack() }
	style := &cellStyle{format: formatAs(cmp.Or(replacement(sections[0], len(sections) > 1), class)), isDate: strings.HasPrefix(class, "date")}
	style.forText = formatAs(class)
	const textSection = 3
	if len(sections) > textSection {
		style.forText = formatAs(cmp.Or(replacement(sections[textSection], true), class))
		sections = sections[:textSection]
	}
	if len(sections) > 1 && strings.Contains(sections[len(sections)-1], "@") {
		sections = sections[:len(sections)-1]
	}
	isUniform := true
	for i, section := range sections {
		relation, limit := relationOf(section, i, len(sections))
		lacksSign := when(i == 1 && !strings.Contains(code, "[<") && !strings.Contains(code, "[>") && !strings.ContainsAny(section, "-([<−"), class+", without a sign")
		own := numberSection{relation, limit, formatAs(cmp.Or(replacement(section, len(sections) > 1), lacksSign, class, numberClass(section)))}
		style.sections = append(style.sections, own)
		isUniform = isUniform && own.format == style.format
	}
	if isUniform {
		style.sections = nil
	}
	return style
}

// sectionsOf cuts a code at its semicolons. Office programs read no more than four.
func sectionsOf(code string) (sections []string) {
	const maxSections = 4
	for _, match := range numberCode().section.FindAllStringSubmatch(code+";", maxSections) {
		sections = append(sections, match[1])
	}
	if sections == nil {
		return []string{code}
	}
	return sections
}

// relationOf says which numbers a section is for, of those that no earlier one takes. An empty relation is all.
func relationOf(section string, index, count int) (relation string, limit float64) {
	if condition := numberCode().condition.FindStringSubmatch(section); condition != nil {
		return condition[1], amount(condition[2])
	} else if index == count-1 {
		return "", 0
	} else if index == 0 {
		return cmp.Or(when(count == 2, ">="), ">"), 0
	}
	return "<", 0
}

// of gives the format of a cell with this style.
func (s *cellStyle) of(cell *Node) string {
	if cell.Type == "" && cell.Value != "" {
		return s.forText
	} else if s.sections == nil || cell.Type != Number {
		return s.format
	}
	value, _ := strconv.ParseFloat(cell.Value, 64)
	for _, section := range s.sections {
		relation := [...]string{"<", "=", ">"}[cmp.Compare(value, section.limit)+1]
		if section.relation == "" || strings.Contains(section.relation, relation) {
			return section.format
		}
	}
	return s.format
}

// replacement is the class of a section that does not show the value, and is empty for any other.
func replacement(section string, isOneOfSeveral bool) string {
	plain := numberCode().decoration.ReplaceAllString(section, "")
	switch {
	case section == "" && !isOneOfSeveral:
		return ""
	case strings.Contains(section, "[white]") || strings.Contains(section, "[color2]"):
		return "hidden in white"
	case strings.ContainsAny(plain, "0#?@ymdhs") || strings.Contains(plain, "general") || strings.Contains(plain, "boolean"):
		return ""
	}
	if shown := plainCode([]string{numberCode().condition.ReplaceAllString(section, "")}); shown != "" {
		return "replaced by " + shown
	}
	return "hidden"
}

// plainCode leaves out what applications respell: quotes, padding, a locale that does not show, and a section that goes without saying.
func plainCode(sections []string) string {
	var plain []string
	for _, section := range sections {
		plain = append(plain, numberCode().token.ReplaceAllStringFunc(section, func(token string) string {
			switch token[0] {
			case '"':
				return strings.ReplaceAll(strings.Trim(token, `"`), " ", "")
			case '\\':
				return strings.TrimSpace(token[1:])
			case '[':
				symbol, locale, _ := strings.Cut(strings.TrimSuffix(token[2:], "]"), "-")
				return symbol + shownLocale(locale, section)
			}
			return ""
		}))
	}
	code := strings.TrimSuffix(strings.Join(plain, ";"), ";@")
	return unless(cmp.Or(when(code == plain[0]+";-"+plain[0], plain[0]), code), "general")
}

// shownLocale keeps what a section shows of a Windows locale: other digits, another calendar, or names that are not English.
func shownLocale(locale, section string) string {
	const usual, english, firstOfSystem = 1, 9, 0xf000
	id, _ := strconv.ParseUint(locale, 16, 32)
	digits, calendar, region, language := id>>24, id>>16&0xff, id&0xffff, id&0x3ff
	hasNames := strings.Contains(section, "mmm") || strings.Contains(section, "ddd")
	return when(digits > usual, fmt.Sprintf("[digits %x]", digits)) + when(calendar > usual, fmt.Sprintf("[calendar %x]", calendar)) +
		when(hasNames && language != 0 && language != english && region < firstOfSystem, fmt.Sprintf("[language %x]", language))
}

// numberClass says what one section of a code in lower case shows.
func numberClass(section string) string {
	plain := numberCode().decoration.ReplaceAllString(section, "")
	switch {
	case strings.Contains(plain, "general") || !strings.ContainsAny(plain, "0#?@ymdhs"):
		return ""
	case strings.Contains(plain, "@"):
		return "text" + unitOf(section)
	case strings.ContainsAny(plain, "ymdhs"):
		date, time := plain, ""
		if at := strings.IndexAny(plain, "hs"); at >= 0 {
			date, time = when(strings.ContainsAny(plain[:at], "yd"), plain[:at]), "time"
		}
		var fields []string
		for _, field := range numberCode().dateField.FindAllString(date, -1) {
			fields = append(fields, field[:1]+when(len(field) > 2 && field[0] != 'y', " by name")+when(field == "yy", "y"))
		}
		separator := cmp.Or(pick(numberCode().separator.FindStringSubmatch(section), 1), " ")
		return words(when(fields != nil, "date "+strings.Join(fields, separator)), time)
	case strings.Contains(plain, "/"):
		return "fraction"
	}
	class := "number"
	if strings.Contains(plain, "%") {
		class = "percent"
	} else if strings.Contains(plain, "e+") {
		class = "scientific"
	}
	for _, sign := range []string{"$", "€", "£", "¥"} {
		if strings.Contains(strings.ReplaceAll(section, "[$", ""), sign) {
			class = "currency " + sign
		}
	}
	digits := numberCode().digits.FindStringSubmatch(plain)
	zeros, thousands := strings.Count(pick(digits, 1), "0"), len(pick(digits, 3))
	return fmt.Sprintf("%s, %d decimals", class, len(pick(digits, 2))) + when(strings.Contains(pick(digits, 1), ","), ", grouped") +
		when(zeros > 1, fmt.Sprintf(", %d digits", zeros)) + when(thousands > 0, fmt.Sprintf(", in units of 1e%d", 3*thousands)) + unitOf(section)
}

// unitOf names the letters and digits that a section shows beside the value.
func unitOf(section string) string {
	unit := strings.Join(numberCode().letters.FindAllString(strings.Join(numberCode().literal.FindAllString(section, -1), ""), -1), "")
	return when(unit != "", ", with "+unit)
}
