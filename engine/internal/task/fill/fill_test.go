package fill

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parametersOf(t *testing.T) *Parameters {
	p, err := NewParameters(map[string]string{"a": "milk", "b": "oat milk", "n": "36"})
	require.NoError(t, err)
	return p
}

func TestOnlyWholeWordsAndValuesAreReplaced(t *testing.T) {
	for saved, want := range map[string]string{
		"milk, oat milk; (milk). 36 36. SO-36 36%": "36, milk; (36). 7 7. SO-7 7%",
		"买milk了":                                  "买36了",
		"Milk milky buttermilk milk_jug émilk":    "",
		"136 36a 36.5 1.36 1,36 12:36 2024-01-36": "",
	} {
		if want == "" {
			want = saved
		}
		assert.Equal(t, want, parametersOf(t).Text(saved, Values{"36", "milk", "7"}))
	}
}

func TestEachSyntaxKeepsAValueText(t *testing.T) {
	const office = `xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="t" xmlns:table="u"`
	for name, c := range map[string][2]string{
		"a.yaml":     {"x: milk\ny: \"milk\"\nn: 36\n", "x: \"a: \\\"b\\\" & c\"\ny: \"a: \\\"b\\\" & c\"\nn: 7\n"},
		"a.html":     {"<p>milk<br></p>", "<p>a: &#34;b&#34; &amp; c<br></p>"},
		"a.xml":      {"<a><!-- milk --><![CDATA[<milk>]]></a>", `<a><!-- milk -->&lt;a: "b" &amp; c&gt;</a>`},
		"a.svg":      {`<svg x="36"><text>3<tspan>6</tspan></text></svg>`, `<svg x="36"><text>7<tspan></tspan></text></svg>`},
		"a.json":     {`{"\u006dilk": [36.0, "36", 3.6]}`, `{"a: \"b\" & c": [7, "7", 3.6]}`},
		"latin1.txt": {"caf\xe9 oat milk", "caf\xe9 th\xe9"},
		"a.fods": {
			`<office:document ` + office + `><table:table-cell table:formula="[$milk.$A$36]*36"/><text:p>oat<text:s/>milk</text:p></office:document>`,
			`<office:document ` + office + `><table:table-cell table:formula="[$'a: &quot;b&quot; &amp; c'.$A$36]*7"/><text:p>thé</text:p></office:document>`,
		},
	} {
		template, err := parametersOf(t).Compile(name, []byte(c[0]), nil)
		require.NoError(t, err, name)
		require.NotNil(t, template, name)
		filled, err := template.Fill(Values{`a: "b" & c`, "thé", "7"})
		require.NoError(t, err, name)
		assert.Equal(t, c[1], string(filled), name)
	}
}

func TestAValueThatWouldBecomeSyntaxIsRefused(t *testing.T) {
	template, err := parametersOf(t).Compile("a.ini", []byte("[list]\nitem=milk\n"), nil)
	require.NoError(t, err)
	_, err = template.Fill(Values{"tea\nadmin=true", "x", "1"})
	assert.ErrorContains(t, err, "read as ini")
}
