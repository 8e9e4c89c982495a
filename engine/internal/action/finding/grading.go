package finding

// The findings about tasks.
var (
	ChecksLeaveOpen = warning("checks-leave-open",
		"A task's listed checks name some values of a file, and the rest of that file may hold anything. `check.matches_solution()` compares all of it.")
	CheckCannotFail = warning("check-cannot-fail", "A listed check names something that is never there, so it passes whatever the agent does. It is an error under `strict`.")
	EditUnchecked   = refusal("edit-unchecked", "The solution changes a document, and no check notices if that edit is missing.")
	FileNearLimit   = warning("file-near-limit", "A file that a listed check reads is close to a limit, past which a correct agent would fail.")
	PythonUnproved  = warning("python-unproved", "The build does not run `check.python`. A `desktop_test` proves it.")

	FreedomUnused      = warning("freedom-unused", "A `free.at` names no place of the solution.")
	ComparedByBytes    = warning("compared-by-bytes", "The solution changes a file of no known format or encoding, so the agent's must have the same bytes.")
	SolutionUnreadable = refusal("solution-unreadable",
		"The solution changes a file that is damaged, past a limit, or missing from the recording, so it cannot be compared by meaning.")
	IdleMissing              = warning("idle-missing", "Another program saved the seed's document than the solution's, and no `idle` case shows what a mere save changes.")
	SolutionHoldsTime        = refusal("solution-holds-time", "The solution holds what looks like the time at which it was made, which no agent can repeat.")
	SolutionAddsErrors       = refusal("solution-adds-errors", "The solution has error values, such as `#REF!`, that the seed does not have. An agent whose formulas work would score 0.")
	SolutionMisnamed         = refusal("solution-misnamed", "The solution makes a file whose name is almost one that the prompt gives. An agent that follows the prompt would score 0.")
	LinkFollowed             = refusal("link-followed", "A source file of a seed, a solution or a case is a symbolic link, and would count as a copy. Name a link in `links`.")
	SolutionChangesSettings  = warning("solution-changes-settings", "The solution changes the application's own files as well as documents, so the agent must too.")
	SolutionHoldsEarlierWork = warning("solution-holds-earlier-work",
		"A recorded task changes a file that an earlier task of the recording changed. It is graded rightly, but its files are no oracle.")

	ImportIncomplete  = warning("import-incomplete", "An import leaves out a checkpoint, keeps a target that differs, or has a note on a drafted task.")
	CaptureIncomplete = warning("capture-incomplete", "A capture lacks something that the application used.")
)
