// Package internal holds no code. It embeds the folders from which package grader/source
// picks the grader's source, because go:embed reaches only below the file that has it.
package internal

import "embed"

// GraderFolders holds grader/, format/ and this file.
//
//go:embed grader format source.go
var GraderFolders embed.FS
