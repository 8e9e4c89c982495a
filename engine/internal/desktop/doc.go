// Package desktop and the packages below it turn a desktop application into an
// environment in which an agent is given tasks.
//
// There are two ways to describe an application. A desktop_app spells it out in
// attributes. A desktop_capture names a recording, which package capture reads and
// checks. Package app makes the same value of either: an app.App, which says how
// the application is installed (package apt), how it starts, which paths of the
// home it owns, and which files it starts with. Those files are the seed. Package
// scrub takes the author's home path and host name out of them.
//
// Package environment hands the seed to grading, which proves each task, and keeps
// the result beside the application. Nothing up to here knows a harness. Packages
// agentenv and harbor then each lay the same environment out for their harness.
// Neither imports the other, and a third output would stand beside them.
//
// All of this runs inside a build action. It therefore reads only the action's
// inputs, never starts the application, and gives the same bytes on every machine.
// Running an application is the work of the packages in author.
package desktop
