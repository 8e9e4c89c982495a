package finding

// The findings of recording an application, and of running one in a test.
var (
	TimeLimitReached      = warning("time-limit-reached", "A recording or `task try` was ended by `--max-duration`.")
	RecordingCutShort     = warning("recording-cut-short", "A recording was interrupted or its script failed, so the capture ends at the last checkpoint before that.")
	RepeatFailed          = warning("repeat-failed", "A recording's script did not get to the end of a task when it was run again, so nothing shows what differs from run to run.")
	WindowWithoutClass    = warning("window-without-class", "No window of the recorded application has a class, so nothing can tell when it is ready.")
	SecondApplication     = warning("second-application", "A recording saw the window of another application, which the environment would neither install nor start. Name it in `other_apps`.")
	WalkIncomplete        = warning("walk-incomplete", "A checkpoint did not see every file, so the capture may lack changes.")
	ContentNotKept        = warning("content-not-kept", "A file was too large, unreadable or still being written, so the capture lacks its content.")
	OpenedFolderNotKept   = warning("opened-folder-not-kept", "The application read files whose starting content the capture lacks. `--state-path` keeps it.")
	PackageSourcesUnknown = warning("package-sources-unknown", "apt could not say where the recorded application's package came from.")
	ChangeNotOwned        = warning("change-not-owned", "Files changed during a recording in a folder that the environment does not own. `--state-path` makes it own one.")
	DialogAtStart         = warning("dialog-at-start", "In a `desktop_test`, the application opens a dialog beside its main window, which an agent must deal with first.")
	TaskNotScripted       = warning("task-not-scripted", "A `desktop_test` has no script for a task, so it shows only that the task starts at 0.")
)
