// Just enough of MCP for tools, so that the example needs no `npm install`.
// A real server would use @modelcontextprotocol/sdk and pack its node_modules.
import { createInterface } from "node:readline";

/**
 * @typedef {object} Tool
 * @property {string} description
 * @property {object} inputSchema
 * @property {(given: Record<string, string>) => Promise<string>} run
 */

/**
 * @param {{name: string, version: string}} serverInfo
 * @param {Record<string, Tool>} tools
 */
export async function serve(serverInfo, tools) {
  /** @type {Record<string, (params: any) => object | Promise<object>>} */
  const methods = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo }),
    ping: () => ({}),
    "tools/list": () => ({
      tools: Object.entries(tools).map(([name, { run, ...shown }]) => ({ name, ...shown })),
    }),
    "tools/call": async ({ name, arguments: given = {} }) => {
      try {
        if (!Object.hasOwn(tools, name)) throw new Error(`There is no tool ${name}.`);
        return { content: [{ type: "text", text: await tools[name].run(given) }] };
      } catch (error) {
        return { content: [{ type: "text", text: String(error) }], isError: true };
      }
    },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) continue;
    const answer = Object.hasOwn(methods, method)
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: `Unknown method ${method}` } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
