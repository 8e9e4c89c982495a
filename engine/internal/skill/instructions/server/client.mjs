// Who is calling: the host, its conversation and its working directory.

import process from "node:process";
import { fileURLToPath } from "node:url";
import { isObject } from "./json.mjs";

/**
 * @typedef {object} Caller
 * @property {string} host
 * @property {string} [sessionId] Absent when the host does not identify its conversations.
 * @property {string} [cwd] Absent when the host has none, or does not tell it.
 */

export const DESKTOP = "claude-desktop";

// A server that announces this capability is told Codex's working directory with each call.
export const CODEX_STATE = "codex/sandbox-state-meta";

/**
 * A client that is not known gets what Claude Desktop does, which needs nothing of it.
 * @param {unknown} clientInfo From the request `initialize`.
 */
export function hostOf(clientInfo) {
  const name = isObject(clientInfo) ? String(clientInfo.name) : "";
  return ["codex", "claude-code", "gemini-cli"].find((host) => name.startsWith(host)) ?? DESKTOP;
}

/**
 * @param {string} host
 * @param {unknown} meta The `_meta` of a call.
 * @returns {Caller}
 */
export function callerOf(host, meta) {
  switch (host) {
    case "codex":
      return { host, ...fromCodex(isObject(meta) ? meta : {}) };
    case "claude-code":
      return {
        host,
        sessionId: process.env.CLAUDE_CODE_SESSION_ID || undefined,
        cwd: process.env.CLAUDE_PROJECT_DIR || process.cwd(),
      };
    case "gemini-cli":
      return { host, cwd: process.cwd() };
    default:
      return { host };
  }
}

/** @param {Record<string, unknown>} meta */
function fromCodex({ threadId, [CODEX_STATE]: state }) {
  const cwd =
    isObject(state) && typeof state.sandboxCwd === "string" ? state.sandboxCwd : undefined;
  return {
    sessionId: typeof threadId === "string" ? threadId : undefined,
    cwd: cwd?.startsWith("file:") ? fileURLToPath(cwd) : cwd,
  };
}
