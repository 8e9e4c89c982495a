// The MCP server of an instructions bundle or plugin: one JSON-RPC message a line, on stdio.
// It starts on import, because Claude Desktop loads it into a Node process of its own.

import { Buffer } from "node:buffer";
import process from "node:process";
import { StringDecoder } from "node:string_decoder";
import { CODEX_STATE, callerOf, DESKTOP, hostOf } from "./client.mjs";
import { isObject } from "./json.mjs";
import { settings } from "./settings.mjs";
import { callTool } from "./tools.mjs";

const PROTOCOLS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;

let host = DESKTOP;

/** @type {Record<string, (params: Record<string, unknown>) => object>} */
const methods = {
  initialize: (params) => {
    host = hostOf(params.clientInfo);
    return {
      protocolVersion: PROTOCOLS.find((known) => known === params.protocolVersion) ?? PROTOCOLS[0],
      capabilities: { tools: {}, ...(host === "codex" && { experimental: { [CODEX_STATE]: {} } }) },
      serverInfo: { name: settings.name, version: settings.version },
    };
  },
  ping: () => ({}),
  "tools/list": () => ({ tools: settings.tools }),
  "tools/call": (params) =>
    callTool(params.name, params.arguments ?? {}, () => callerOf(host, params._meta)),
};

/**
 * @param {string} line
 * @returns {object | undefined} The reply, if one is due.
 */
function answer(line) {
  /** @type {unknown} */
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return { id: null, error: { code: PARSE_ERROR, message: "The line is not JSON." } };
  }
  if (!isObject(message)) {
    return { id: null, error: { code: INVALID_REQUEST, message: "A request is one JSON object." } };
  }
  const { id, method, params } = message;
  if (id === undefined || "result" in message || "error" in message) {
    return undefined;
  }
  if (typeof method !== "string") {
    return { id, error: { code: INVALID_REQUEST, message: "The request names no method." } };
  }
  if (!Object.hasOwn(methods, method)) {
    return { id, error: { code: METHOD_NOT_FOUND, message: `There is no method ${method}.` } };
  }
  return { id, result: methods[method](isObject(params) ? params : {}) };
}

/** @param {string} line */
function serve(line) {
  const reply = line.trim() === "" ? undefined : answer(line);
  if (reply) {
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...reply })}\n`);
  }
}

// Not node:readline, which in some versions also ends a line at U+2028.
const decoder = new StringDecoder("utf8");
let pending = "";
process.stdin.on("data", (chunk) => {
  const lines = (pending + decoder.write(Buffer.from(chunk))).split("\n");
  pending = lines.pop() ?? "";
  lines.forEach(serve);
});
process.stdin.on("end", () => serve(pending));
process.stdout.on("error", () => process.exit(0));
