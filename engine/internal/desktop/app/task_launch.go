package app

// LaunchWith is the launch of a task that has a command of its own. Without one, it is the application's.
func (a *App) LaunchWith(command []string) (Launch, error) {
	if len(command) == 0 {
		return a.Launch, nil
	}
	launch := a.Launch
	launch.Command = command
	// A copy is declared, so that the command is checked and respelt just as the application's was.
	other := *a
	err := other.declareLaunch(launch)
	launch.Command = other.Launch.Command
	return launch, err
}
