package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture/capturetest"
)

func TestOnlyTheRecoveryListIsCutFromLibreOfficeSettings(t *testing.T) {
	const (
		before = "<oor:items>\r\n" + `<item oor:path="/org.openoffice.Office.Recovery/AutoSave"><prop oor:name="Enabled"/></item>` + "\r\n"
		list   = `<item oor:path="/org.openoffice.Office.Recovery/RecoveryList"><node oor:name="recovery_item_1"><value>two` + "\nlines</value></node></item>\r\n" +
			`<item oor:path="/org.openoffice.Office.Recovery/RecoveryList/Entry['recovery_item_2']"/>` + "\r\n"
		after = `<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted"/></item>` + "\r\n</oor:items>\r\n"
	)
	r := capturetest.New()
	r.Write(".config/sketch/user/registrymodifications.xcu", before+list+after)
	r.Write(".config/sketch/user/notes.xml", before+list+after)
	a := recorded(t, r, CaptureSpec{})
	assert.Equal(t, map[string]string{
		".config/sketch/user/registrymodifications.xcu": before + after,
		".config/sketch/user/notes.xml":                 before + list + after,
	}, contents(t, a.Seed))
	assert.Contains(t, limitations(a), "Document Recovery")
}
