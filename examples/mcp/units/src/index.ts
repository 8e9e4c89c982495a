// Just enough of MCP for one tool. A real server would use @modelcontextprotocol/sdk from its lock.
import { createInterface } from "node:readline";
import { type Length, tool, toMetres } from "./tool.js";

const serverInfo = { name: "units", version: "1.0.0" };
const methods = new Map<string, (params: { arguments: Length }) => object>([
  ["initialize", () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo })],
  ["tools/list", () => ({ tools: [tool] })],
  ["tools/call", (params) => ({ content: [{ type: "text", text: toMetres(params.arguments) }] })],
]);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = methods.get(method)?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: `Unknown method ${method}` } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
