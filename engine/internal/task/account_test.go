package task

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestWhatMakesASolutionUnwiseIsNamed(t *testing.T) {
	letter := func(program, words string) string {
		return testkit.Zip(t, "mimetype", "application/vnd.oasis.opendocument.text", "meta.xml", "<meta><generator>"+program+"/1</generator></meta>", "content.xml",
			`<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0">`+
				"<office:body><office:text><text:p>"+words+"</text:p></office:text></office:body></office:document-content>")
	}
	seed := list.with(files{"D/a.odt": letter("AbiWord", "Hello"), ".config/notes/size": "width=4\n"})
	for want, task := range map[string]*Task{
		`D/a.odt was saved by AbiWord in the seed and by LibreOffice in the solution.*\[idle-missing\]`: newTask(t, "a", "", files{"D/a.odt": letter("LibreOffice", "Goodbye")}),
		`D/b.odt cannot be read.*\[solution-unreadable\]`:                                               newTask(t, "a", "", files{"D/b.odt": letter("AbiWord", "Hello")[:200]}),
		`own ".config/notes/size".*\[solution-changes-settings\]`:                                       newTask(t, "a", "", milkAdded.with(files{".config/notes/size": "width=5\n"})),
		`items.csv has the columns "shop".*\[column-unused\]`:                                           newFamily(t, "In Notes, add {item}.", "", milk, "item,shop\nrice,corner\n", milkAdded),
	} {
		_, warnings, err := prove(t, envOf(seed), task)
		assert.Regexp(t, want, fmt.Sprintln(err, warnings))
	}
}
