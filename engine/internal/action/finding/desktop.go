package finding

// The findings about an application's seed, settings and launch.
var (
	SeedLockFile      = warning("seed-lock-file", "A file of the seed is named like a lock, which can keep the application from starting.")
	ArgumentNotSeeded = warning("argument-not-seeded", "The command names a file that the seed lacks, or has in another folder.")
	FileNotSeeded     = warning("file-not-seeded", "A file of the application is left out of the seed, for the reason given.")
	SeedNotScrubbed   = warning("seed-not-scrubbed", "A file of the seed may still hold the home path or host name of the machine that made it.")
	PrivateSeedSecret = warning("private-seed-secret", "A private capture seems to hold a key or token, which the agent can read.")
	DconfNotSeeded    = warning("dconf-not-seeded", "Settings that the application had in dconf could not be taken from its capture.")
	SeedExcludeUnused = warning("seed-exclude-unused", "A glob in `exclude` matches nothing in the capture.")
)
