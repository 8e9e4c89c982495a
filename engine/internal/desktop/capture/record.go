// Package capture reads the folder that a recording wrote, and works out what it implies.
//
// Open and Read verify capture.json and return a Capture. Its Result is what was
// observed, member for member as the file stores it. Files lists the files that the
// recording saw, each with a Role that says whose file it is. At says what a path
// held at a checkpoint, and Content gives those bytes, verified. Seal is the way
// back, from a Result to capture.json.
//
// The stored format is REA's, and fields are named after its members. There "host"
// is the machine, "session" is the run of the application, "state" is what happened
// to files, and a "state directory" is a folder named after the application.
package capture

// The types below are capture.json's normalized_result. A pointer may be null;
// a member tagged omitzero may be missing, and is nil or empty then.

// Result is everything that a recording observed.
type Result struct {
	Host        Host        `json:"host"`
	Application Application `json:"application"`
	Session     Session     `json:"session"`
	State       State       `json:"state"`
	Limitations []string    `json:"limitations"`
}

// Host is the machine and account of the recording.
type Host struct {
	Platform     string `json:"platform"`
	Architecture string `json:"architecture"` // as Node.js spells it: x64, arm64
	Display      string `json:"display"`
	Home         string `json:"home"`
	Hostname     string `json:"hostname,omitzero"`
	User         string `json:"user,omitzero"`
}

// Application is what was launched.
type Application struct {
	DesktopEntry     *DesktopEntry    `json:"desktop_entry"`
	Argv             []string         `json:"argv"`
	WorkingDirectory string           `json:"working_directory"`
	EnvDirectory     string           `json:"application_working_directory,omitzero"` // the target of `env -C`
	Executable       Executable       `json:"executable"`
	Package          Package          `json:"package"`
	StateDirectories []StateDirectory `json:"state_directories"`
}

// DesktopEntry is the application's .desktop file.
type DesktopEntry struct {
	ID             *string  `json:"id"`
	Path           string   `json:"path"`
	Name           *string  `json:"name"`
	Exec           *string  `json:"exec"`
	Icon           *string  `json:"icon"`
	StartupWMClass *string  `json:"startup_wm_class"`
	Categories     []string `json:"categories"`
	MimeTypes      []string `json:"mime_types"`
	Terminal       bool     `json:"terminal"`
}

// Executable is the program, after any `env` prefix.
type Executable struct {
	Path            string   `json:"path"`
	ResolvedPath    *string  `json:"resolved_path"`
	ElectronMarkers []string `json:"electron_markers"` // fuse-sentinel, app-asar
}

// StateDirectory is a guess at where the application keeps its settings and data.
type StateDirectory struct {
	Path           string `json:"path"`
	ExistsAtStart  *bool  `json:"exists_at_start"`
	ExistenceError string `json:"existence_error,omitzero"`
}

// Package is how the application was installed.
type Package struct {
	Kind                    string          `json:"kind"` // deb, snap, flatpak, appimage, unknown
	Name                    *string         `json:"name"`
	Version                 *string         `json:"version"`
	Architecture            *string         `json:"architecture"`
	Sources                 []string        `json:"sources"`
	SourceOrigins           []*string       `json:"source_origins,omitzero"`
	PackageListsPresent     *bool           `json:"package_lists_present"`
	AptRepositories         []AptRepository `json:"apt_repositories,omitzero"`
	ExecutablePackage       string          `json:"executable_package,omitzero"`
	ExecutablePackageReason string          `json:"executable_package_reason,omitzero"`
	LibraryPackages         []string        `json:"library_packages,omitzero"`
	UninstallableLibraries  []string        `json:"uninstallable_library_packages,omitzero"`
	MissingLibraries        []string        `json:"missing_libraries,omitzero"`
	UnpackagedLibraries     []string        `json:"unpackaged_libraries,omitzero"`
	LibraryPackagesReason   string          `json:"library_packages_reason,omitzero"`
	PackageFile             *PackageFile    `json:"package_file,omitzero"`
	PackageFileReason       string          `json:"package_file_reason,omitzero"`
}

// AptRepository is a source of the installed version other than Ubuntu's.
type AptRepository struct {
	Source                string      `json:"source"`
	SourcesFile           *string     `json:"sources_file"`
	URI                   *string     `json:"uri"`
	Suite                 *string     `json:"suite"`
	Components            []string    `json:"components"`
	Architectures         []string    `json:"architectures,omitzero"`
	Release               *string     `json:"release,omitzero"`
	URICredentialsRemoved bool        `json:"uri_credentials_removed,omitzero"`
	RepoURI               string      `json:"repo_uri,omitzero"`
	RepoSuite             string      `json:"repo_suite,omitzero"`
	RepoComponents        []string    `json:"repo_components,omitzero"`
	SigningKey            *SigningKey `json:"signing_key"`
	SigningKeyReason      string      `json:"signing_key_reason,omitzero"`
	Supplies              []string    `json:"supplies,omitzero"`
}

// SigningKey is a repository's verified key, kept in content/.
type SigningKey struct {
	Path        string `json:"path"`
	SHA256      string `json:"sha256"`
	Format      string `json:"format"` // binary, armored
	Fingerprint string `json:"fingerprint"`
}

// PackageFile describes the .deb file that the application was installed from.
type PackageFile struct {
	Name         string   `json:"name"`
	SHA256       string   `json:"sha256"`
	Size         int64    `json:"size"`
	Package      string   `json:"package"`
	Version      string   `json:"version"`
	Architecture string   `json:"architecture"`
	Depends      []string `json:"depends"`
	PreDepends   []string `json:"pre_depends"`
}

// Session is the run of the application. Times count from its launch.
type Session struct {
	StartedAt       string       `json:"started_at"`
	DurationMS      int64        `json:"duration_ms"`
	EndReason       string       `json:"end_reason"` // application_exited, stop_requested, time_limit, cancelled
	LaunchPID       int          `json:"launch_pid"`
	Exit            *Exit        `json:"exit"`
	FirstWindowMS   *int64       `json:"first_window_ms"`
	WindowMatch     *WindowMatch `json:"window_match"`
	Processes       []Process    `json:"processes"`
	Windows         []Window     `json:"windows"`
	OpenedFiles     []OpenedFile `json:"opened_files"`
	Stderr          string       `json:"stderr"`
	StderrTruncated bool         `json:"stderr_truncated"`
	Cleanup         Cleanup      `json:"cleanup"`
}

// Exit is how the launched process ended.
type Exit struct {
	Code   *int    `json:"code"`
	Signal *string `json:"signal"`
}

// WindowMatch is the WM_CLASS of the application's main window.
type WindowMatch struct {
	Class    string `json:"class"`
	Instance string `json:"instance"`
}

// Process is a process of the application.
type Process struct {
	PID              int    `json:"pid"`
	ParentPID        int    `json:"parent_pid"`
	Command          string `json:"command"`
	StartedByCapture bool   `json:"started_by_capture"`
	FirstSeenMS      int64  `json:"first_seen_ms"`
	LastSeenMS       int64  `json:"last_seen_ms"`
}

// Window is a window on the display, whoever owns it.
type Window struct {
	ID          string   `json:"id"`
	Instance    *string  `json:"instance"`
	Class       *string  `json:"class"`
	Titles      []string `json:"titles"`
	PID         *int     `json:"pid"`
	WindowType  *string  `json:"window_type"`
	Application bool     `json:"application"`
	FirstSeenMS int64    `json:"first_seen_ms"`
	LastSeenMS  int64    `json:"last_seen_ms"`
}

// OpenedFile is a file that the application held open at some sample.
type OpenedFile struct {
	Path        string `json:"path"`
	FirstSeenMS int64  `json:"first_seen_ms"`
}

// Cleanup says whether every launched process was seen to end.
type Cleanup struct {
	Verified bool    `json:"verified"`
	Reason   *string `json:"reason"`
}

// State is what happened to files. All its paths are absolute.
type State struct {
	Roots                       []string       `json:"roots"`
	ContentRoots                []string       `json:"content_roots"`
	BaselineNonFiles            []NonFile      `json:"baseline_non_files,omitzero"`
	StateDirectories            []string       `json:"state_directories,omitzero"` // Application's, with links resolved
	SelectedPaths               []SelectedPath `json:"selected_paths,omitzero"`
	Excluded                    []string       `json:"excluded,omitzero"`
	Checkpoints                 []Checkpoint   `json:"checkpoints"`
	ContentFiles                int            `json:"content_files"`
	ContentBytes                int64          `json:"content_bytes"`
	OmittedContent              []Omission     `json:"omitted_content"`
	UnretainedOpenedDirectories []string       `json:"unretained_opened_directories"`
}

// NonFile is a directory, symlink or other entry of the first walk.
type NonFile struct {
	Path   string `json:"path"`
	Type   string `json:"type"`
	Target string `json:"target,omitzero"` // what a symlink holds
}

// SelectedPath is a path that the user asked to keep, as typed and as resolved.
type SelectedPath struct {
	Path     string `json:"path"`
	Physical string `json:"physical"`
	Kind     string `json:"kind,omitzero"` // file, directory
}

// Omission is content that the recording could not keep.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"` // too_large, budget_exhausted, changed_since_walk, changed_during_read, unreadable
}

// Checkpoint is one walk, compared with the one before.
type Checkpoint struct {
	Name                  string     `json:"name"`
	Trigger               string     `json:"trigger"` // baseline, request, stop, exit
	AtMS                  int64      `json:"at_ms"`
	Entries               int        `json:"entries"`
	Truncated             bool       `json:"truncated"`
	UnreadableDirectories int        `json:"unreadable_directories"`
	UncheckedPaths        *int       `json:"unchecked_paths,omitzero"`
	UnconfirmedChanges    int        `json:"unconfirmed_changes"`
	Changes               []Change   `json:"changes"`
	Retained              []Retained `json:"retained"`
}

// Change is one path that differs from the previous checkpoint.
type Change struct {
	Path                string `json:"path"`
	Kind                string `json:"kind"` // created, deleted, type_changed, modified
	Before              *Facts `json:"before"`
	After               *Facts `json:"after"`
	InStateDirectory    bool   `json:"in_state_directory"`
	OpenedByApplication bool   `json:"opened_by_application"`
}

// Facts is what a walk saw at a path.
type Facts struct {
	Type    string  `json:"type"` // file, directory, symlink, other
	Size    int64   `json:"size"`
	Mode    int     `json:"mode"`
	MtimeNS string  `json:"mtime_ns"`
	SHA256  *string `json:"sha256"`
	Target  string  `json:"target,omitzero"` // what a symlink holds
}

// IsFile reports whether there was a regular file. f may be nil.
func (f *Facts) IsFile() bool { return f != nil && f.Type == "file" }

// Retained is a file whose bytes are in content/.
type Retained struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Text is a nullable string, with null as "".
func Text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// DebianArchitecture is the host's architecture as dpkg names it, or "" for one
// that the computer does not come in.
func (h Host) DebianArchitecture() string {
	return map[string]string{"x64": "amd64", "arm64": "arm64"}[h.Architecture]
}
