package app

const (
	dconfFolder = ".config/dconf"
	// dconfPrefix makes a key a path that allow_secrets can name.
	dconfPrefix = "dconf"
)

func (a *App) declareDconf(keys map[string]string) error {
	a.Dconf = map[string]string{}
	for key, value := range keys {
		a.Dconf[key] = a.Identity.Text(value)
	}
	return nil
}

func (r *recordedState) readDconf() error { return nil }
