package finding

// The findings of any target, and of `agentpack build` itself.
var (
	CacheGarblesName = warning("cache-garbles-name",
		"A folder output has a name outside ASCII, which the caches of Bazel 8 and 9.0 garble.")
	CacheNotWritten        = warning("cache-not-written", "The cache is full or read-only. The outputs are right, and the next build is slower.")
	FilesSetAside          = warning("files-set-aside", "Files that were added to an output folder have been moved beside it, to `NAME.kept`, so that the output could be replaced.")
	PrivateOutput          = warning("private-output", "`--out` copied an artifact that holds a private capture.")
	LFSPointer             = refusal("lfs-pointer", "A file is the short pointer that git leaves when Git LFS has not fetched its content.")
	OutputAsInput          = refusal("output-as-input", "A target takes in `agentpack-bin`, a folder that `--out` wrote, or a lock file of `--check`.")
	PinNotBuilt            = refusal("pin-not-built", "`--check` found a pin under the patterns whose target is gone, is tagged `manual` or needs Bazel, so its digest was not checked.")
	RulesDiffer            = warning("rules-differ", "`MODULE.bazel` asks for other rules than those inside this `agentpack`, so the two drivers may give different bytes.")
	RunfilesLost           = refusal("runfiles-lost", "A program would ship without files that Bazel provides when it runs it.")
	SecretSearchIncomplete = warning("secret-search-incomplete",
		"A zip or gzip file is damaged, encrypted, or over 8 GiB unpacked, so it was not wholly searched for keys and tokens.")
)
