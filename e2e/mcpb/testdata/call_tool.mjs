// Starts an unpacked bundle by the official launch rules, and calls one tool with the official client.
// Arguments: the folder, user_config as JSON, the tool's name, its arguments as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const peers = process.env.NODE_PATH;
const require = createRequire(import.meta.url);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { getMcpConfigForManifest } = await import(
  `${peers}/@anthropic-ai/mcpb/dist/shared/config.js`
);

const [extensionPath, userConfig, name, toolArguments] = process.argv.slice(2);
const { command, args, env } = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8")),
  extensionPath,
  systemDirs: {},
  userConfig: JSON.parse(userConfig),
  pathSeparator: "/",
});
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env, cwd: "/" }));
const result = await client.callTool({ name, arguments: JSON.parse(toolArguments) });
process.stdout.write(result.content[0].text);
await client.close();
