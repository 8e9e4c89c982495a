//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"github.com/agentpack/rules_agentpack/tools/bench/measure"
)

const desktopTargets = `desktop_app(name = "app", command = ["mousepad", "~/Documents/todo.txt"], home = glob(["home/**"]), package = "mousepad", strip_prefix = "home", window_class = "Mousepad")
desktop_task(name = "edit", prompt = "In Mousepad, make the change.", solution = glob(["solution/**"]), strip_prefix = "solution")
desktop_env(name = "env", env_name = "env", capture = ":app", tasks = [":edit"])
harbor_dataset(name = "dataset", envs = [":env"])
`

// Grading the seed, and comparing it with the solution, end with the status 1.
var documentSteps = []string{
	"build //:env # of `desktop_app`, `desktop_task` and `desktop_env`",
	"task draft ./home --solution solution",
	"task grade agentpack-bin/env --task edit --home home; test $? = 1",
	"diff ./home solution; test $? = 1",
	"review agentpack-bin/env --out ~/pages",
}

var desktopWorkloads = []workload{
	{"files", 1000, writeFiles, slices.Concat(documentSteps, []string{
		"build //:dataset # of `harbor_dataset`",
		"build //:env //:dataset --check agentpack.lock --update # with no change, and `--check`",
		"build //:env //:dataset --out ~/out # with `--out`",
		"test //:pinned # of `digest_test`",
		"build //:site # of `desktop_service`",
		"query //...",
		"digest agentpack-bin/env",
		"clean",
		"build //:env //:dataset # from the cache",
		"cache info",
		"cache verify",
		"cache gc --max-size 1",
	})},
	{"records", 10000, writeRecords, documentSteps},
	{"rows", 20000, writeRows, documentSteps},
	{"tasks", 100, writeTasks, []string{
		"build //:family_env # of a family",
		"build //:dataset # of `desktop_task_set`",
		"task keep agentpack-bin/dataset job/trial --out ~/wrong-kept",
	}},
	{"recorded files", 300, writeRecording, []string{
		"capture record --desktop-entry org.xfce.mousepad --home home --argument '~/Documents/todo.txt' --headless --no-repeat --script record.sh --output recording",
		"capture inspect ./recording",
		"capture export ./recording ~/exported --package mousepad",
		"capture import ./recording //imported:env --package mousepad --prompt 'edit=In Mousepad, add milk.'",
		"build //:recorded # of `desktop_capture`",
		"test //:env_test # of `desktop_test`, with its build",
		"task try agentpack-bin/env --headless --script edit.sh",
		"task test agentpack-bin/env edit edit.sh",
	}},
	{"Debian packages", 100, writeRepository, []string{
		"packages lock //:dataset --sources sources.list",
		"build //:dataset # with that lock",
		"build //:downloaded # of `package_url`",
		"build //:from_vendor # of `apt_source`",
	}},
}

const shoppingList = "eggs\nbread\n"

func writeHome(w workspace, size int) {
	for i := range size {
		w.file(fmt.Sprintf("home/Documents/box-%d/note-%d.txt", i/50, i), prose(i, 400)+"\n")
	}
	w.file("home/Documents/todo.txt", shoppingList)
	w.file("solution/Documents/todo.txt", shoppingList+"milk\n")
}

func writeFiles(w workspace, size int) string {
	writeHome(w, size)
	w.file("agentpack.lock", "")
	return desktopTargets + `digest_test(name = "pinned", target = ":env", lockfile = "agentpack.lock")
desktop_service(name = "service", command = ["python3", "-m", "http.server", "8310"], packages = ["python3"], port = 8310, srcs = glob(["home/**"]))
desktop_env(name = "site", env_name = "site", capture = ":app", services = [":service"], tasks = [":edit"], allow = ["not-for-agentenv"])
`
}

// writeEdited writes a document whose solution differs in the line at its middle.
func writeEdited(w workspace, name string, size int, line func(i int, note string) string, join func(lines []string) string) string {
	lines := make([]string, size)
	for i := range lines {
		lines[i] = line(i, prose(i, 4))
	}
	w.file("home/Documents/todo.txt", shoppingList)
	w.file("home/Documents/"+name, join(lines))
	lines[size/2] = line(size/2, "paid in full")
	w.file("solution/Documents/"+name, join(lines))
	return desktopTargets
}

func writeRecords(w workspace, size int) string {
	record := func(i int, note string) string {
		return fmt.Sprintf(`{"id": %d, "note": %q, "price": %d.5, "tags": ["a", "b"], "open": true}`, i, note, i%977)
	}
	return writeEdited(w, "orders.json", size, record, func(lines []string) string { return "[" + strings.Join(lines, ",\n") + "]\n" })
}

func writeRows(w workspace, size int) string {
	row := func(i int, note string) string { return fmt.Sprintf("%d,%s,%d.5,%d\n", i, note, i%977, i%13) }
	return writeEdited(w, "orders.csv", size, row, func(lines []string) string { return "id,note,price,count\n" + strings.Join(lines, "") })
}

func writeTasks(w workspace, size int) string {
	writeHome(w, 10)
	variants := "item\n"
	for i := range size {
		item := fmt.Sprint(prose(i, 2), " ", i)
		variants += item + "\n"
		w.file(fmt.Sprintf("set/task-%d/prompt.md", i), "In Mousepad, add "+item+".")
		w.file(fmt.Sprintf("set/task-%d/solution/Documents/todo.txt", i), shoppingList+item+"\n")
	}
	w.file("items.csv", variants)
	w.file("app.json", `{"paths": ["Documents"]}`)
	w.file("job/trial/result.json", `{"task_name": "local/set--task-1", "verifier_result": {"rewards": {"reward": 0}}}`)
	w.file("job/trial/trial.log", "")
	const collected = "job/trial/artifacts/var/lib/agentpack/home.tar"
	w.file(collected, "")
	measure.Run(string(w), engine, "grader", "collect", "app.json", "solution", collected)
	app, _, _ := strings.Cut(desktopTargets, "\n")
	return app + `
desktop_task(name = "add", prompt = "In Mousepad, add {item}.", parameters = {"item": "milk"}, variants = "items.csv", solution = glob(["solution/**"]), strip_prefix = "solution")
desktop_env(name = "family_env", env_name = "family", capture = ":app", tasks = [":add"])
desktop_task_set(name = "tasks", srcs = glob(["set/**"]), strip_prefix = "set")
desktop_env(name = "set_env", env_name = "set", capture = ":app", tasks = [":tasks"])
harbor_dataset(name = "dataset", envs = [":set_env"])
`
}

func writeRecording(w workspace, size int) string {
	writeHome(w, size)
	script, err := os.ReadFile("examples/envs/mousepad/scripts/add-milk.sh")
	measure.Check(err)
	w.file("edit.sh", string(script))
	w.file("record.sh", string(script)+"checkpoint edit\n")
	const noRestoring = `dconf = {"/org/xfce/mousepad/preferences/file/session-restore": "'never'"}, window_class`
	return strings.Replace(desktopTargets, "window_class", noRestoring, 1) + `desktop_test(name = "env_test", env = ":env", scripts = {"edit.sh": "edit"})
desktop_capture(name = "capture", srcs = glob(["recording/**"], allow_empty = True), package = "mousepad")
desktop_env(name = "recorded", capture = ":capture")
`
}

// writeRepository serves one on loopback, in which the application depends on all other packages. A lock needs only their index.
func writeRepository(w workspace, size int) string {
	writeHome(w, 10)
	entry := func(name, depends string) string {
		return fmt.Sprintf("Package: %s\nVersion: 1.0\nArchitecture: amd64\nDepends: %s\nFilename: %[1]s.deb\nSize: 1\nSHA256: %064[3]x\n\n", name, depends, len(name))
	}
	var index string
	var libraries []string
	for i := range size {
		libraries = append(libraries, fmt.Sprint("libpart", i))
		index += entry(libraries[i], libraries[i/2])
	}
	for _, name := range strings.Fields(imagePackages) {
		index += entry(name, libraries[0])
	}
	depends := strings.Join(libraries, ", ")
	w.file("repository/Packages", index+entry("mousepad", depends))
	server := httptest.NewServer(http.FileServer(http.Dir(string(w) + "/repository")))
	w.file("sources.list", "deb [trusted=yes] "+server.URL+" ./\n")
	w.file("packages.lock.json", "")
	measure.Run(string(w), "sh", "-c", makeKey)
	app, _, _ := strings.Cut(desktopTargets, "\n")
	return strings.Replace(desktopTargets, `envs =`, `package_lock = "packages.lock.json", envs =`, 1) +
		strings.Replace(app, `"app"`, `"vendor_app", sources = [":vendor"]`, 1) + fmt.Sprintf(`
apt_source(name = "vendor", uri = "https://packages.example.com/apt", suite = "stable", components = ["main"], release = "stable", key = "key.asc")
desktop_env(name = "from_vendor", env_name = "vendor", capture = ":vendor_app")
package_url(name = "deb", url = "https://files.example.com/mousepad.deb", architecture = "amd64", sha256 = "a" * 64, depends = %q.split(", "))
desktop_env(name = "downloaded", env_name = "downloaded", capture = ":app", package_url = ":deb")
`, depends)
}

const makeKey = `mkdir -m 700 keys && export GNUPGHOME=$PWD/keys &&
gpg --batch --passphrase '' --quick-generate-key Vendor ed25519 && gpg --armor --export >key.asc && gpgconf --kill all && rm -r keys`

// imagePackages are those that every image has, whatever its application.
const imagePackages = `python3 ca-certificates dbus-x11 dconf-cli dconf-gsettings-backend fonts-dejavu-core imagemagick
openbox passwd procps webp wmctrl x11-utils xdotool xvfb`
