package finding

// The findings about an application's packages.
var (
	RepositoryUnusable = warning("repository-unusable",
		"A recorded apt repository is left out, because it needs credentials or its key was not verified.")
	LibraryMissing = warning("library-missing",
		"The recorded program loads a library that no usable repository supplies, or its libraries could not all be listed.")
)

// The findings of a Harbor dataset.
var (
	BaseImageNotPinned = warning("base-image-not-pinned",
		"A dataset has a `package_lock`, but its `base_image` has no digest, so the image can still change.")
	EnvWithoutTasks       = warning("env-without-tasks", "An environment of a dataset has no tasks, so nothing of it is written.")
	PrivateSolutionSecret = warning("private-solution-secret", "A solution in a private dataset seems to hold a key or token.")
)
