package capture_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
)

// LibreOffice 7.4 shows these classes and types.
func TestTheMainWindowIsNeitherTheSplashScreenNorADialog(t *testing.T) {
	window := func(class, kind string, from, to int64) capture.Window {
		return capture.Window{Class: &class, Instance: &class, WindowType: &kind, Application: true, FirstSeenMS: from, LastSeenMS: to}
	}
	splash, dialog := window("Soffice", "splash", 0, 9000), window("Soffice", "dialog", 9100, 9200)
	calc := window("libreoffice-calc", "normal", 9000, 9500)
	assert.Equal(t, "libreoffice-calc", capture.MatchMainWindow([]capture.Window{splash, dialog, dialog, calc}).Class)
	assert.Equal(t, "libreoffice-calc", capture.MatchMainWindow([]capture.Window{window("libreoffice-startcenter", "normal", 0, 100), calc}).Class)
	assert.Equal(t, "Soffice", capture.MatchMainWindow([]capture.Window{dialog}).Class)
	assert.Nil(t, capture.MatchMainWindow([]capture.Window{{Application: true}}))

	var stored capture.Capture
	stored.Session.WindowMatch, stored.Session.Windows = &capture.WindowMatch{Class: "Soffice"}, []capture.Window{splash, calc}
	assert.Equal(t, "libreoffice-calc", stored.WindowClass())
}
