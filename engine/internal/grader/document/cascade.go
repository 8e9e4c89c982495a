package document

import (
	"maps"
	"strconv"
	"strings"

	"github.com/agentpack/rules_agentpack/engine/internal/format/markup"
)

// cascade holds the settings that styles lay over each other, by an element's path and an
// attribute, such as "spacing before" or "pBdr/top color".
//
// Residue cannot be inherited as it is, since a default that is written out leaves none, and yet
// overrules a style. So a reader lays all styles over each other first, then takes out the
// settings that it reads by their meaning, and what remains is the residue.
type cascade map[string]string

// cloned is a copy that may be written to. Its size counts against the file's limit, since a style may have many users.
func (r *reading) cloned(c cascade) cascade {
	const bytesPerSetting = 16
	r.spendBytes(uint64(bytesPerSetting * len(c)))
	if c == nil {
		return cascade{}
	}
	return maps.Clone(c)
}

// take removes the settings, and gives the first of them that has a value.
func (c cascade) take(names ...string) (first string) {
	for _, name := range names {
		if first == "" {
			first = c[name]
		}
		delete(c, name)
	}
	return first
}

// drop removes all settings of the elements at these paths, and of those below them.
func (c cascade) drop(paths ...string) {
	for _, path := range paths {
		maps.DeleteFunc(c, func(name, _ string) bool {
			rest, isBelow := strings.CutPrefix(name, path)
			return isBelow && (rest == "" || rest[0] == ' ' || rest[0] == '/' || rest[0] == '[')
		})
	}
}

// setAttributes lays an element's attributes over those that the path has.
func (c cascade) setAttributes(path string, e *markup.Element) {
	for _, attribute := range e.Attributes() {
		c[path+" "+attribute.Local] = attribute.Value
	}
}

// set replaces all at a path with an element. An empty element is a switch, and is on.
func (c cascade) set(path string, e *markup.Element) {
	c.drop(path)
	c.add(path, e)
}

func (c cascade) add(path string, e *markup.Element) {
	c.setAttributes(path, e)
	if text := strings.TrimSpace(e.Text()); text != "" {
		c[path+" text"] = text
	} else if len(e.Attributes())+len(e.Children()) == 0 {
		c[path+" val"] = "1"
	}
	counts := map[string]int{}
	for _, child := range e.Children() {
		counts[child.Name()]++
		c.add(path+"/"+child.Name()+when(counts[child.Name()] > 1, "["+strconv.Itoa(counts[child.Name()])+"]"), child)
	}
}

// residue gives the settings that are neither noise nor at their defaults. holder is the tag above their paths.
func (c cascade) residue(table *noise, holder string) Properties {
	found := Properties{}
	for name, value := range c {
		path, attribute, _ := strings.Cut(name, " ")
		parent, element, isNoise := "", holder, false
		for step := range strings.SplitSeq(path, "/") {
			parent = element
			element, _, _ = strings.Cut(step, "[")
			isNoise = isNoise || table.coversElement(parent, element)
		}
		isEmpty := attribute == "val" && value == "1" && table.isNothingIfEmpty(parent, element)
		if value = plainValue(value); value != "" && !isNoise && !isEmpty && !table.covers(parent, element, attribute, value) {
			found["<"+withoutEquals(name)+">"] = shortened(value)
		}
	}
	return found
}

// signature is equal for elements that are written alike, so that what follows from one is worked out once.
func signature(e *markup.Element) string {
	var out strings.Builder
	var write func(e *markup.Element)
	write = func(e *markup.Element) {
		out.WriteString(e.Name())
		for _, attribute := range e.Attributes() {
			out.WriteByte(1)
			out.WriteString(attribute.Local)
			out.WriteByte(2)
			out.WriteString(attribute.Value)
		}
		out.WriteByte(3)
		out.WriteString(e.Text())
		for _, child := range e.Children() {
			write(child)
		}
		out.WriteByte(4)
	}
	write(e)
	return out.String()
}

// remembered gives what work gave for the key. It forgets all now and then, so that a file cannot fill the memory.
func remembered[K comparable, V any](memory map[K]V, key K, work func() V) V {
	const capacity = 4096
	value, isKnown := memory[key]
	if !isKnown {
		if len(memory) >= capacity {
			clear(memory)
		}
		value = work()
		memory[key] = value
	}
	return value
}

// prefixed names the properties of a part of their holder, such as a list's marker.
func (p Properties) prefixed(prefix string) Properties {
	all := Properties{}
	for name, value := range p {
		if rest, isResidue := strings.CutPrefix(name, "<"); isResidue {
			all["<"+prefix+" "+rest] = value
		} else {
			all[prefix+" "+name] = value
		}
	}
	return all
}

// add gives a node more properties.
func (n *Node) add(properties Properties) *Node {
	if len(properties) > 0 {
		n.Format = Unpack(n.Format).with(properties).Pack()
	}
	return n
}

// summary stands for residue that is too long to list, such as an animation's. It is empty if there is none.
func summary(residue Properties) string {
	packed := oneLine(residue.Pack())
	return when(packed != "", shortened(packed))
}

// withoutDefaults removes the empty values, which would otherwise overrule others or be looked at in each run.
func (p Properties) withoutDefaults() Properties {
	maps.DeleteFunc(p, func(_, value string) bool { return value == "" })
	return p
}
