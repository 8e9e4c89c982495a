package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnApplicationIsKnownByItsDconfFolder(t *testing.T) {
	for _, c := range []struct {
		folder, name string
		want         bool
	}{
		{"org/xfce/mousepad/preferences/view", "mousepad", true},
		{"org/gnome/TextEditor", "gnome-text-editor", true},
		{"org/gnome/TextEditor", "org.gnome.texteditor", true},
		{"org/gnome/calculator", "gnome-calculator", true},
		{"org/gnome/simple-scan", "simple-scan", true},
		{"org/gnome/desktop/interface", "gnome-text-editor", false},
		{"org/gnome/calculator", "calc", false},
		{"/", "-", false},
	} {
		assert.Equal(t, c.want, isNamedIn(c.folder, c.name), c)
	}
}
