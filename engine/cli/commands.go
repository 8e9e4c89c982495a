package cli

import "github.com/spf13/cobra"

type commandMaker func(*terminal) *cobra.Command

// commandGroup is a word such as "mcpb" and the commands that follow it.
type commandGroup struct {
	name, summary string // The top level has neither.
	commands      []commandMaker
}

// commandGroups lists every command.
var commandGroups = []commandGroup{
	{commands: []commandMaker{
		actionCommand,
		buildCommand,
		cleanCommand,
		diffCommand,
		digestCommand,
		pacedCommand(graderCommand),
		initCommand,
		queryCommand,
		pacedCommand(reviewCommand),
		scriptHelperCommand,
		testCommand,
		versionCommand,
	}},
	{name: "cache", summary: "Inspect, verify and trim the build cache", commands: []commandMaker{
		cacheInfoCommand,
		cacheVerifyCommand,
		cacheCollectCommand,
	}},
	{name: "capture", summary: "Record, import, inspect and export desktop applications", commands: []commandMaker{
		captureExportCommand,
		captureImportCommand,
		captureInspectCommand,
		captureRecordCommand,
	}},
	{name: "mcpb", summary: "Pack, check and sign MCP bundles", commands: []commandMaker{
		mcpbCheckCommand,
		mcpbInfoCommand,
		mcpbInitCommand,
		mcpbPackCommand,
		mcpbServerJSONCommand,
		mcpbSignCommand,
		mcpbUnpackCommand,
		mcpbUnsignCommand,
		mcpbValidateCommand,
		mcpbVerifyCommand,
	}},
	{name: "packages", summary: "Pin the Debian packages of environments", commands: []commandMaker{
		packagesLockCommand,
	}},
	{name: "session", summary: "Deliver instructions to one conversation, on request", commands: []commandMaker{
		sessionOffCommand,
		sessionPreviewCommand,
		sessionStatusCommand,
		sessionUseCommand,
	}},
	{name: "skill", summary: "Register skills with Codex and Claude Code", commands: []commandMaker{
		skillCollectCommand,
		skillRegisterCommand,
		skillStatusCommand,
		skillUnregisterCommand,
	}},
	{name: "task", summary: "Draft, grade, try and test desktop tasks", commands: []commandMaker{
		taskDraftCommand,
		pacedCommand(taskGradeCommand),
		taskKeepCommand,
		taskTestCommand,
		taskTryCommand,
	}},
}
