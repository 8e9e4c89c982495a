// Just enough of MCP for tools, so that the example needs no `npm install`.
// A real server would use @modelcontextprotocol/sdk and pack its node_modules.
import { createInterface } from "node:readline";

export async function serve(serverInfo, tools) {
  const methods = new Map(
    Object.entries({
      initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo }),
      ping: () => ({}),
      "tools/list": () => ({
        tools: Object.entries(tools).map(([name, { description, inputSchema }]) => ({ name, description, inputSchema })),
      }),
      "tools/call": async ({ name, arguments: given = {} }) => {
        try {
          if (!Object.hasOwn(tools, name)) throw new Error(`There is no tool ${name}.`);
          return { content: [{ type: "text", text: await tools[name].run(given) }] };
        } catch (error) {
          return { content: [{ type: "text", text: error.message }], isError: true };
        }
      },
    }),
  );
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) continue;
    const answer = methods.has(method)
      ? { result: await methods.get(method)(params) }
      : { error: { code: -32601, message: `Unknown method ${method}` } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
