// An MCP server with one tool: one JSON-RPC message a line, on stdio.

import process from "node:process";
import { createInterface } from "node:readline";

const tool = {
  name: "on_call",
  description: "Says who is on call",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
};

/** @type {Record<string, object>} */
const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "oncall", version: "1.0.0" },
  },
  ping: {},
  "tools/list": { tools: [tool] },
  "tools/call": { content: [{ type: "text", text: `On call: ${process.argv[2]}` }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) {
    const reply = Object.hasOwn(results, method)
      ? { result: results[method] }
      : { error: { code: -32601, message: `There is no method ${method}.` } };
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...reply })}\n`);
  }
}
