package finding

// The findings about an application's seed, settings and launch.
var (
	SeedLockFile      = warning("seed-lock-file", "A file of the seed is named like a lock, which can keep the application from starting.")
	ArgumentNotSeeded = warning("argument-not-seeded", "The command names a file that the seed lacks, or has in another folder.")
	FileNotSeeded     = warning("file-not-seeded", "A file of the application is left out of the seed, for the reason given.")
	SeedNotScrubbed   = refusal("seed-not-scrubbed",
		"A file of the seed or of a solution, such as a SQLite database, holds the home path of the machine that made it, where it cannot be replaced.")
	SeedMayHoldIdentity = warning("seed-may-hold-identity",
		"A file of the seed or of a solution holds what may be the host name of the machine that made it, or could not be searched for that and its home path.")
	PrivateSeedSecret = refusal("private-seed-secret", "A private capture holds a key or token, which the agent can read. `allow_secrets` overrules it for one file.")
	TaskSecret        = refusal("task-secret",
		"A task's solution, prompt or checks hold a key or token. The application's `allow_secrets` overrules it for one file.")
	PrivateSolutionSecret = refusal("private-solution-secret", "As `task-secret`, for a task of a private capture.")
	DconfNotSeeded        = warning("dconf-not-seeded", "Settings that the application had in dconf could not be taken from its capture.")
	SeedExcludeUnused     = warning("seed-exclude-unused", "A glob in `exclude` matches nothing in the capture.")
)
