package capture

import (
	"cmp"
	"slices"
)

// MatchMainWindow finds the class of the application's main window: the ordinary
// window that was open for longest. A splash screen or a dialog may have another
// class, and counts only if there was nothing else. The result is nil if no window has a class.
func MatchMainWindow(windows []Window) *WindowMatch {
	windows = slices.DeleteFunc(slices.Clone(windows), func(w Window) bool { return !w.Application || w.Class == nil || w.Instance == nil })
	if len(windows) == 0 {
		return nil
	}
	rank := map[string]int{"splash": -2, "dialog": -1}
	main := slices.MaxFunc(windows, func(a, b Window) int {
		return cmp.Or(cmp.Compare(rank[Text(a.WindowType)], rank[Text(b.WindowType)]), cmp.Compare(a.LastSeenMS-a.FirstSeenMS, b.LastSeenMS-b.FirstSeenMS))
	})
	return &WindowMatch{Class: *main.Class, Instance: *main.Instance}
}

// WindowClass is the class by which the application is known to be ready. The
// capture must have a WindowMatch. Earlier recorders stored the most frequent class,
// which is corrected here if only a splash screen had it.
func (c *Capture) WindowClass() string {
	stored := c.Session.WindowMatch.Class
	others := slices.DeleteFunc(slices.Clone(c.Session.Windows), func(w Window) bool { return Text(w.WindowType) == "splash" })
	hasStored := func(w Window) bool { return Text(w.Class) == stored }
	if main := MatchMainWindow(others); main != nil && slices.ContainsFunc(c.Session.Windows, hasStored) && !slices.ContainsFunc(others, hasStored) {
		return main.Class
	}
	return stored
}
