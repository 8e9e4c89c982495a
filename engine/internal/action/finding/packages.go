package finding

// The findings about an application's packages.
var (
	RepositoryUnusable = warning("repository-unusable",
		"A recorded apt repository is left out, because it needs credentials or its key was not verified.")
	LibraryMissing     = refusal("library-missing", "The recorded program loads a library that no usable repository supplies, so it would not start.")
	LibrariesUncertain = warning("libraries-uncertain", "The recorded program's libraries could not all be found or listed, so the computer may lack one.")
)

// The findings of a Harbor dataset.
var (
	BaseImageNotPinned = warning("base-image-not-pinned",
		"A dataset has a `package_lock`, but its `base_image` has no digest, so the image can still change.")
	OracleFails       = refusal("oracle-fails", "Harbor's oracle would earn 0 for a task, as when its recorded files also hold an earlier task's work.")
	PackageIsSnap     = refusal("package-is-snap", "A package only installs a snap on the dataset's base image, and no snap runs in a container.")
	SplitWithoutTasks = warning("split-without-tasks", "No task of a dataset falls into one of its `splits`, so that is not written.")
	EnvWithoutTasks   = warning("env-without-tasks", "An environment of a dataset has no tasks, so nothing of it is written.")
)
