// Starts a server from "/" with the official MCP SDK, and relays to that client the requests that
// arrive on stdin, one a line. Usage: node sdk_client.cjs COMMAND ARG...
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main([command, ...args]) {
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command, args, cwd: "/", env: process.env }));
  for await (const line of createInterface({ input: process.stdin })) {
    const { method, params } = JSON.parse(line);
    const result = await (method === "tools/list" ? client.listTools() : client.callTool(params));
    console.log(JSON.stringify({ result }));
  }
  await client.close();
}

main(process.argv.slice(2));
