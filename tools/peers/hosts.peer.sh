# shellcheck shell=bash
# Codex, Claude Code and Gemini CLI, for e2e/hosts. They are installed and never vendored.
once hosts hosts.json from_npm
