package markup

const (
	xmlNamespace = "http://www.w3.org/XML/1998/namespace"
	// declarationNamespace is that of the attributes xmlns and xmlns:PREFIX.
	declarationNamespace = "http://www.w3.org/2000/xmlns/"
)

// namespaces has the bindings of prefixes that are in scope.
type namespaces struct {
	unprefixed string
	byPrefix   map[string]string
	// shadowed has what each binding replaced, so that an end tag can restore it.
	shadowed []binding
}

type binding struct{ prefix, namespace string }

func (n *namespaces) set(prefix, namespace string) (before string) {
	if prefix == "" {
		before, n.unprefixed = n.unprefixed, namespace
		return before
	}
	if n.byPrefix == nil {
		n.byPrefix = map[string]string{}
	}
	before = n.byPrefix[prefix]
	n.byPrefix[prefix] = namespace
	return before
}

func (n *namespaces) unbindAfter(count int) {
	for len(n.shadowed) > count {
		last := n.shadowed[len(n.shadowed)-1]
		n.set(last.prefix, last.namespace)
		n.shadowed = n.shadowed[:len(n.shadowed)-1]
	}
}

func (n *Name) prefix() string { return n.Written[:max(len(n.Written)-len(n.Local)-1, 0)] }

func (s *Scanner) bind(prefix, namespace string) {
	if prefix == "xmlns" || namespace == declarationNamespace || (prefix == "xml") != (namespace == xmlNamespace) {
		s.fail("a reserved prefix or namespace")
	} else if prefix != "" && namespace == "" {
		s.fail("a prefix without a namespace")
	}
	s.shadowed = append(s.shadowed, binding{prefix, s.set(prefix, namespace)})
}

func (s *Scanner) namespaceOf(prefix string) string {
	if prefix == "xml" {
		return xmlNamespace
	}
	namespace := s.byPrefix[prefix]
	if namespace == "" {
		s.fail("a prefix without a namespace")
	}
	return namespace
}

// resolveNames gives a start tag's names their namespaces. A declaration also counts for what is written before it.
func (s *Scanner) resolveNames() {
	if s.needsResolving {
		s.resolveAttributes()
	}
	s.Name.Namespace = s.unprefixed
	if prefix := s.Name.prefix(); prefix != "" {
		s.Name.Namespace = s.namespaceOf(prefix)
	}
	if len(s.Attributes) > 1 && hasRepeat(s.Attributes) {
		s.fail("a repeated attribute")
	}
}

func (s *Scanner) resolveAttributes() {
	for i := range s.Attributes {
		if attribute := &s.Attributes[i]; attribute.Written == "xmlns" {
			attribute.Namespace = declarationNamespace
			s.bind("", attribute.Value)
		} else if attribute.prefix() == "xmlns" {
			attribute.Namespace = declarationNamespace
			s.bind(attribute.Local, attribute.Value)
		}
	}
	for i := range s.Attributes {
		if attribute := &s.Attributes[i]; attribute.Namespace == "" && attribute.prefix() != "" {
			attribute.Namespace = s.namespaceOf(attribute.prefix())
		}
	}
}

func hasRepeat(attributes []Attribute) bool {
	// Comparing each pair is quicker than a map for the few attributes that most elements have.
	const few = 24
	if len(attributes) > few {
		seen := make(map[[2]string]bool, len(attributes))
		for _, attribute := range attributes {
			seen[[2]string{attribute.Local, attribute.Namespace}] = true
		}
		return len(seen) < len(attributes)
	}
	for i := 1; i < len(attributes); i++ {
		for j := range i {
			if a, b := &attributes[i], &attributes[j]; sameName(a.Local, b.Local) && a.Namespace == b.Namespace {
				return true
			}
		}
	}
	return false
}

// sameName is ==. Most names differ in their first byte, and testing that spares a call.
func sameName(a, b string) bool {
	return len(a) == len(b) && (a == "" || a[0] == b[0] && (len(a) == 1 || a == b))
}
