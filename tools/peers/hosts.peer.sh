# shellcheck shell=bash
# Codex, Claude Code and Gemini CLI, for e2e/skill. They are installed and never vendored.
once hosts hosts.json from_npm
