package finding

// The findings about an application's packages.
var (
	RepositoryUnusable = warning("repository-unusable",
		"A recorded apt repository is left out, because it needs credentials or its key was not verified.")
	LibraryMissing = warning("library-missing",
		"The recorded program loads a library that no usable repository supplies, or its libraries could not all be listed.")
)
